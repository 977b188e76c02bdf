/*
 * The program closes every descriptor and reuses the numbers. Nothing else may write to its file.
 *
 * each: close closefrom
 * stdout: fd=3 size=5
 * calls: work=200000 worker=2
 * edges: worker>work
 */
#include "gauntlet.h"

#include <fcntl.h>

TRACED void work(void)
{
}

TRACED void *worker(void *unused)
{
	for (int i = 0; i < 100000; i++)
		work();
	return unused;
}

int main(int argc, char **argv)
{
	int file;

	if (MODE("closefrom"))
		closefrom(3);
	else
		for (int i = 3; i < 1024; i++)
			close(i);
	file = open("private", O_CREAT | O_TRUNC | O_RDWR, 0600);
	for (int i = 0; i < 16; i++)
		CHECK(dup(file) >= 0);
	CHECK(write(file, "hello", 5) == 5);
	run_thread(worker);
	worker(NULL);
	printf("fd=%d size=%ld\n", file, (long)lseek(file, 0, SEEK_END));
}
