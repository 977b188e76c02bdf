/*
 * A large untraced frame on a fiber does not start another fiber.
 *
 * except: -P.
 * calls: outer=1 inner=2
 * edges: outer>inner
 */
#include <ucontext.h>

#include "gauntlet.h"

#define STACK_SIZE (1 << 20)

TRACED void inner(void)
{
}

UNTRACED __attribute__((noinline)) static void large(void)
{
	volatile char room[200000];

	room[0] = 0;
	inner();
	room[1] = room[0];
}

TRACED void outer(void)
{
	large();
	inner();
	NO_TAIL_CALL();
}

int main(void)
{
	static ucontext_t home, fiber;
	static char stack[STACK_SIZE];

	CHECK(getcontext(&fiber) == 0);
	fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof(stack)};
	fiber.uc_link = &home;
	makecontext(&fiber, outer, 0);
	CHECK(swapcontext(&home, &fiber) == 0);
	return 0;
}
