/*
 * A handler jumps out of a fault, from the thread's stack or from an alternate one that lies below
 * or above it.
 *
 * each: same_stack stack_below stack_above
 * stdout: recovered=10
 * calls: poke=10 on_segv=10 after=10
 * edges: main>poke poke>on_segv main>after
 * unwound: poke=10 on_segv=10 after=0
 */
#include "gauntlet.h"

static sigjmp_buf target;
static char stack_below[1 << 17];
static int recovered;

TRACED void on_segv(int number)
{
	siglongjmp(target, number);
}

TRACED void poke(volatile int *nowhere)
{
	*nowhere = 1;
}

TRACED void after(void)
{
	recovered++;
}

int main(int argc, char **argv)
{
	char stack_above[sizeof(stack_below)];
	stack_t stack = {.ss_sp = MODE("stack_above") ? stack_above : stack_below,
			 .ss_size = sizeof(stack_below)};
	struct sigaction action = {.sa_handler = on_segv,
				   .sa_flags = MODE("same_stack") ? 0 : SA_ONSTACK};

	CHECK(sigaltstack(&stack, NULL) == 0);
	sigaction(SIGSEGV, &action, NULL);
	while (recovered < 10) {
		if (!sigsetjmp(target, 1))
			poke(NULL);
		after();
	}
	printf("recovered=%d\n", recovered);
}
