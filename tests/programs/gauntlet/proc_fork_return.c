/*
 * A thread forks, and the child returns through calls that its parent made.
 *
 * stdout: status=7
 * calls: worker=1 split=1 child_work=1 parent_work=1
 * edges: worker>split worker>child_work worker>parent_work
 * unwound: split=0 worker=0
 */
#include "gauntlet.h"

TRACED pid_t split(void)
{
	pid_t child = fork();

	CHECK(child >= 0);
	return child;
}

TRACED int child_work(void)
{
	return 7;
}

TRACED void parent_work(pid_t child)
{
	printf("status=%d\n", exit_status_of(child));
}

TRACED void *worker(void *unused)
{
	pid_t child = split();

	if (!child)
		_exit(child_work());
	parent_work(child);
	return unused;
}

int main(void)
{
	run_thread(worker);
}
