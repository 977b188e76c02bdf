/* Calls step for ever, and keeps the count in a file, where it outlasts any death. */
#include "../gauntlet/gauntlet.h"

#include <fcntl.h>
#include <sys/mman.h>

TRACED void step(volatile long *count)
{
	++*count;
}

int main(void)
{
	int file = open("count", O_RDWR);
	long *count = mmap(NULL, sizeof(*count), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);

	CHECK(count != MAP_FAILED);
	printf("%d\n", getpid());
	fflush(stdout);
	for (;;)
		step(count);
}
