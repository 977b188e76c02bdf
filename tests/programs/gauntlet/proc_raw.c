/*
 * Children made by a bare system call or by _Fork, neither of which runs atfork handlers.
 *
 * each: syscall _Fork
 * stdout: status=7
 * calls: split=1 child_work=1000 parent_work=1000
 * edges: main>split main>child_work main>parent_work
 * unwound: split=0
 */
#include "gauntlet.h"

#include <sys/syscall.h>

TRACED pid_t split(bool bare)
{
	return bare ? syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) : _Fork();
}

TRACED void child_work(void)
{
}

TRACED void parent_work(void)
{
}

int main(int argc, char **argv)
{
	pid_t child = split(MODE("syscall"));

	for (int i = 0; i < 1000; i++)
		child ? parent_work() : child_work();
	if (!child)
		_exit(7);
	printf("status=%d\n", exit_status_of(child));
}
