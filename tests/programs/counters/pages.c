/* Touches known numbers of pages, in the way that its argument names. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGE 4096
#define APART __attribute__((noinline))

static jmp_buf landing;
static volatile long sink;

APART void touch(long pages)
{
	volatile char *memory = mmap(NULL, pages * PAGE, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	for (long i = 0; i < pages; i++)
		memory[i * PAGE] = 1;
}

APART void idle(void)
{
	sink++;
}

APART void recurse(int levels)
{
	touch(10);
	if (levels > 1)
		recurse(levels - 1);
	sink++;
}

APART void spin(void)
{
	for (int i = 0; i < 500000; i++)
		idle();
}

APART void jump(void)
{
	longjmp(landing, 1);
}

APART void doze(void)
{
	usleep(30000);
	sink++;
}

APART pid_t split(void)
{
	pid_t child = fork();

	sink++;
	return child;
}

static void *in_thread(void *unused)
{
	touch(100);
	return unused;
}

static void on_timer(int number)
{
	(void)number;
	idle();
}

static void run_threads(void)
{
	pthread_t threads[4];

	for (int i = 0; i < 4; i++)
		pthread_create(&threads[i], NULL, in_thread, NULL);
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
}

static void run_with_signals(void)
{
	signal(SIGALRM, on_timer);
	setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
	for (int i = 0; i < 3000; i++)
		touch(1);
	setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
}

int main(int argc, char **argv)
{
	const char *way = argc > 1 ? argv[1] : "";

	if (!strcmp(way, "threads")) {
		run_threads();
	} else if (!strcmp(way, "signals")) {
		run_with_signals();
	} else if (!strcmp(way, "busy")) {
		spin();
	} else if (!strcmp(way, "fork")) {
		if (split())
			wait(NULL);
		touch(100);
	} else if (!strcmp(way, "jump")) {
		if (!setjmp(landing))
			jump();
		idle();
	} else {
		touch(100);
		touch(200);
		recurse(3);
		idle();
		doze();
	}
	return 0;
}
