/*
 * Children are made while the recorder is still busy with their parent's fibers.
 *
 * stdout: sum=140
 * calls: child_work=20 body=20 hand_back=20000
 * edges: worker>child_work
 */
#include <ucontext.h>

#include "gauntlet.h"

enum {
	FORKS = 20,
	SWITCHES = 1000,
};

static ucontext_t home;
static ucontext_t fiber;
static char stack[1 << 16];

TRACED void hand_back(void)
{
	swapcontext(&fiber, &home);
	NO_TAIL_CALL();
}

TRACED void body(void)
{
	for (int i = 0; i < SWITCHES; i++)
		hand_back();
}

TRACED void run_fiber(void)
{
	getcontext(&fiber);
	fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof(stack)};
	fiber.uc_link = &home;
	makecontext(&fiber, body, 0);
	for (int i = 0; i <= SWITCHES; i++)
		swapcontext(&home, &fiber);
}

TRACED int child_work(void)
{
	return 7;
}

TRACED void *worker(void *unused)
{
	int sum = 0;

	for (int i = 0; i < FORKS; i++) {
		run_fiber();

		pid_t child = fork();

		CHECK(child >= 0);
		if (!child)
			_exit(child_work());
		sum += exit_status_of(child);
	}
	printf("sum=%d\n", sum);
	return unused;
}

int main(void)
{
	run_thread(worker);
}
