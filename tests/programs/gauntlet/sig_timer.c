/*
 * A timer interrupts a busy loop, mostly inside the hooks. The handler runs on the thread's stack
 * or on an alternate one that lies below or above it.
 *
 * each: same_stack stack_below stack_above
 * stdout: ticks=1000 ok=1
 * calls: on_tick=1000 tick_work=1000
 * edges: on_tick>tick_work busy>spin main>after
 * unwound: busy=0 spin=0 on_tick=0
 */
#include "gauntlet.h"

static char stack_below[1 << 17];
static volatile int ticks;

TRACED void tick_work(void)
{
	ticks++;
}

TRACED void on_tick(int number)
{
	tick_work();
	if (number == SIGALRM && ticks < 1000)
		alarm_soon();
}

TRACED long spin(long value)
{
	return value + 3;
}

TRACED bool busy(void)
{
	long spins = 0;
	long value = 0;

	alarm_soon();
	for (; ticks < 1000; spins++)
		value = spin(value);
	fprintf(stderr, "calls: spin=%ld\n", spins);
	return value == 3 * spins;
}

TRACED void after(void)
{
}

int main(int argc, char **argv)
{
	char stack_above[sizeof(stack_below)];
	stack_t stack = {.ss_sp = MODE("stack_above") ? stack_above : stack_below,
			 .ss_size = sizeof(stack_below)};
	struct sigaction action = {.sa_handler = on_tick,
				   .sa_flags = MODE("same_stack") ? 0 : SA_ONSTACK};
	bool ok;

	CHECK(sigaltstack(&stack, NULL) == 0);
	sigaction(SIGALRM, &action, NULL);
	ok = busy();
	after();
	printf("ticks=%d ok=%d\n", ticks, ok);
}
