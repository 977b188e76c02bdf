/* launcher WAY PROGRAM: starts the program in a way that is hard to follow. */
#include "../gauntlet/gauntlet.h"

#include <sched.h>
#include <string.h>
#include <sys/syscall.h>

#define UNSUPPORTED 77

int main(int argc, char **argv)
{
	CHECK(argc == 3);
	if (strcmp(argv[1], "syscall") == 0)
		return syscall(SYS_execve, argv[2], argv + 2, (char *[]){NULL});
	if (unshare(CLONE_NEWUSER | CLONE_NEWIPC) != 0)
		return UNSUPPORTED;
	return system(argv[2]);
}
