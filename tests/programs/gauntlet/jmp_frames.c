/*
 * After a longjmp the next call has a larger frame than those abandoned, or comes from lower on the
 * stack, so the stack pointer alone does not show that they are gone.
 *
 * stdout: jumps=20
 * calls: outer=20 inner=20 large=10 pushed=10
 * edges: outer>inner main>large main>pushed
 * unwound: outer=20 inner=20 large=0 pushed=0
 */
#include "gauntlet.h"

struct ballast {
	long items[64];
};

static void *target[5];
static int jumps;

TRACED void inner(void)
{
	__builtin_longjmp(target, 1);
}

TRACED void outer(void)
{
	inner();
	NO_TAIL_CALL();
}

TRACED void large(void)
{
	volatile char frame[8192];

	frame[0] = 1;
	jumps += frame[0];
}

TRACED void pushed(struct ballast on_stack)
{
	jumps += on_stack.items[0];
}

int main(void)
{
	static struct ballast ballast = {{1}};

	while (jumps < 20) {
		if (!__builtin_setjmp(target))
			outer();
		else if (jumps % 2)
			large();
		else
			pushed(ballast);
	}
	printf("jumps=%d\n", jumps);
}
