/*
 * The calls that are open at a crash are in the trace.
 *
 * stdout: dying
 * exit: 139
 * calls: work=1000 doomed=1 last_words=1
 * edges: main>doomed doomed>last_words
 */
#include "gauntlet.h"

TRACED void work(void)
{
}

TRACED void last_words(volatile int *nowhere)
{
	*nowhere = 1;
}

TRACED void doomed(void)
{
	last_words(NULL);
	puts("unreachable");
}

int main(void)
{
	puts("dying");
	fflush(stdout);
	for (int i = 0; i < 1000; i++)
		work();
	doomed();
}
