/*
 * Two fibers on swapcontext, which run to their ends. With an argument, main sleeps between turns.
 *
 * stdout: a=10 b=10
 * calls: body_a=1 body_b=1 work_a=10 work_b=10 yield_to_main=20 resume=22
 * edges: main>resume body_a>work_a body_b>work_b
 * unwound: resume=0 yield_to_main=0 body_a=0 body_b=0
 */
#include "gauntlet.h"

#include <ucontext.h>

static char stacks[2][1 << 18];
static ucontext_t home, fibers[2];
static int a, b;

TRACED void yield_to_main(int fiber)
{
	swapcontext(&fibers[fiber], &home);
}

TRACED void resume(int fiber)
{
	swapcontext(&home, &fibers[fiber]);
}

TRACED void work_a(void)
{
	a++;
}

TRACED void work_b(void)
{
	b++;
}

TRACED void body_a(void)
{
	for (int i = 0; i < 10; i++) {
		work_a();
		yield_to_main(0);
	}
}

TRACED void body_b(void)
{
	for (int i = 0; i < 10; i++) {
		work_b();
		yield_to_main(1);
	}
}

TRACED void prepare(int fiber, void (*body)(void))
{
	getcontext(&fibers[fiber]);
	fibers[fiber].uc_stack = (stack_t){.ss_sp = stacks[fiber], .ss_size = sizeof(stacks[0])};
	fibers[fiber].uc_link = &home;
	makecontext(&fibers[fiber], body, 0);
}

int main(int argc, char **argv)
{
	prepare(0, body_a);
	prepare(1, body_b);
	for (int i = 0; i < 11; i++) {
		resume(0);
		resume(1);
		if (MODE("sleep"))
			usleep(30000);
	}
	printf("a=%d b=%d\n", a, b);
}
