/*
 * A raw clone runs no atfork handler. With CLONE_VM the child even shares thread-local storage.
 *
 * each: copied shared shared_vfork
 * stdout: parent=200000 child_status=7
 * calls: child_main=1 child_work=200000 parent_work=200000
 * edges: child_main>child_work main>parent_work
 */
#include "gauntlet.h"

static _Alignas(16) char stack[1 << 18];
static long parent_count, child_count;

TRACED void child_work(void)
{
	child_count++;
}

TRACED void parent_work(void)
{
	parent_count++;
}

TRACED int child_main(void *unused)
{
	(void)unused;
	for (int i = 0; i < 200000; i++)
		child_work();
	return child_count == 200000 ? 7 : 1;
}

int main(int argc, char **argv)
{
	int flags = SIGCHLD | (MODE("copied") ? 0 : CLONE_VM) |
		    (MODE("shared_vfork") ? CLONE_VFORK : 0);
	pid_t child = clone(child_main, stack + sizeof(stack), flags, NULL);

	for (int i = 0; i < 200000; i++)
		parent_work();
	printf("parent=%ld child_status=%d\n", parent_count, exit_status_of(child));
}
