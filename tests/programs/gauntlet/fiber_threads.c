/*
 * A fiber that each time is resumed by another thread, with calls open across the move.
 *
 * stdout: steps=10
 * calls: body=1 travel=10 step=10 carrier=11 after=11
 * edges: body>travel travel>step carrier>after
 * unwound: body=0 travel=0 carrier=0
 */
#include "gauntlet.h"

#include <ucontext.h>

static char stack[1 << 18];
static ucontext_t home, fiber;
static int steps;

TRACED void step(void)
{
	steps++;
}

TRACED void travel(void)
{
	swapcontext(&fiber, &home);
	step();
}

TRACED void body(void)
{
	for (int i = 0; i < 10; i++)
		travel();
}

TRACED void after(void)
{
}

TRACED void *carrier(void *unused)
{
	swapcontext(&home, &fiber);
	after();
	return unused;
}

int main(void)
{
	getcontext(&fiber);
	fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof(stack)};
	fiber.uc_link = &home;
	makecontext(&fiber, body, 0);
	for (int i = 0; i < 11; i++)
		run_thread(carrier);
	printf("steps=%d\n", steps);
}
