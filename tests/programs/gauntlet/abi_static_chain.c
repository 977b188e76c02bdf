/*
 * A nested function finds its parent's variables through r10, which gcc pushes around the hook.
 *
 * except: clang
 * stdout: sum=300000
 * calls: parent=1 nested=100000 leaf=100000 after=1
 * edges: parent>nested nested>leaf main>after
 */
#include "gauntlet.h"

TRACED int leaf(int value)
{
	return value;
}

TRACED long parent(int step)
{
	long sum = 0;

#ifndef __clang__
	auto void nested(void) __asm__("nested");

	TRACED void nested(void)
	{
		sum += leaf(step);
	}

	for (int i = 0; i < 100000; i++)
		nested();
#endif
	return sum + step - 3;
}

TRACED void after(void)
{
}

int main(void)
{
	long sum = parent(3);

	after();
	printf("sum=%ld\n", sum);
}
