/*
 * Calls before main, and after an exit from deep inside.
 *
 * stdout: order=1234
 * exit: 5
 * calls: constructor=1 leave=1 at_exit=1 destructor=1 step=4
 * edges: main>leave
 */
#include "gauntlet.h"

static int order;

TRACED void step(int number)
{
	order = order * 10 + number;
}

TRACED __attribute__((constructor)) void constructor(void)
{
	step(1);
}

TRACED void leave(void)
{
	step(2);
	exit(5);
}

TRACED void at_exit(void)
{
	step(3);
}

TRACED __attribute__((destructor)) void destructor(void)
{
	step(4);
	printf("order=%d\n", order);
}

int main(void)
{
	atexit(at_exit);
	leave();
}
