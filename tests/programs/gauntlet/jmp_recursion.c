/*
 * A longjmp into the middle of a recursion: only the stack tells the frames of one function apart.
 *
 * stdout: returns=40
 * calls: recurse=90 landed=10 after=10
 * edges: recurse>landed main>after
 * unwound: recurse=50 landed=0
 */
#include "gauntlet.h"

static jmp_buf target;
static int returns;

TRACED void landed(void)
{
}

TRACED void recurse(int level)
{
	if (level == 9)
		longjmp(target, 1);
	if (level != 4)
		recurse(level + 1);
	else if (!setjmp(target))
		recurse(5);
	else
		landed();
	returns++;
}

TRACED void after(void)
{
}

int main(void)
{
	for (int i = 0; i < 10; i++) {
		recurse(1);
		after();
	}
	printf("returns=%d\n", returns);
}
