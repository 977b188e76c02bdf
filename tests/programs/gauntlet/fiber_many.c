/*
 * Many fibers that hand over to each other directly. Half are dropped unfinished, and new ones
 * take over the stacks.
 *
 * stdout: steps=900
 * calls: body=300 step=900 pass_on=900 round_of_fibers=3
 * edges: body>step body>pass_on main>round_of_fibers
 */
#include "gauntlet.h"

#include <ucontext.h>

enum {
	FIBERS = 100
};

static char stacks[FIBERS][1 << 15];
static ucontext_t home, fibers[FIBERS];
static int steps;

TRACED void step(void)
{
	steps++;
}

TRACED void pass_on(int self)
{
	swapcontext(&fibers[self], self + 1 < FIBERS ? &fibers[self + 1] : &home);
}

TRACED void body(int self)
{
	for (int i = 0; i < 3; i++) {
		step();
		pass_on(self);
	}
}

TRACED void round_of_fibers(void)
{
	for (int i = 0; i < FIBERS; i++) {
		getcontext(&fibers[i]);
		fibers[i].uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = sizeof(stacks[i])};
		fibers[i].uc_link = &home;
		makecontext(&fibers[i], (void (*)(void))body, 1, i);
	}
	for (int i = 0; i < 3; i++)
		swapcontext(&home, &fibers[0]);
	for (int i = 0; i < FIBERS; i += 2)
		swapcontext(&home, &fibers[i]);
}

int main(void)
{
	for (int i = 0; i < 3; i++)
		round_of_fibers();
	printf("steps=%d\n", steps);
}
