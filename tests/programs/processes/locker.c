/* Locks its memory, starts threads, and prints how many KB are resident, and whether its own are.
 */
#include "../gauntlet/gauntlet.h"

#include <sys/mman.h>
#include <sys/syscall.h>

#define THREADS 20
#define PAGE 4096

static char untouched[64 * PAGE] __attribute__((aligned(PAGE)));
static pthread_barrier_t all_started;

TRACED void *work(void *unused)
{
	pthread_barrier_wait(&all_started);
	return unused;
}

static int is_resident(void *page)
{
	unsigned char answer;

	CHECK(mincore(page, PAGE, &answer) == 0);
	return answer & 1;
}

int main(int argc, char **argv)
{
	pthread_attr_t small;
	pthread_t thread;
	long pages;

	if (MODE("syscall") ? syscall(SYS_mlockall, MCL_CURRENT | MCL_FUTURE)
			    : mlockall(MCL_CURRENT | MCL_FUTURE))
		return puts("refused") < 0;
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 16 * PAGE);
	pthread_barrier_init(&all_started, NULL, THREADS + 1);
	for (int i = 0; i < THREADS; i++)
		CHECK(pthread_create(&thread, &small, work, NULL) == 0);
	work(NULL);
	CHECK(fscanf(fopen("/proc/self/statm", "r"), "%*d %ld", &pages) == 1);
	printf("%ld %d %d\n", pages * PAGE / 1024, is_resident(untouched + 32 * PAGE),
	       is_resident(mmap(NULL, PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)));
}
