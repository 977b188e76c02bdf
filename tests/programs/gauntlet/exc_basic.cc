/*
 * An exception through several frames, with each unwinder. A static one cannot be interposed.
 *
 * flags:
 * flags: -static-libstdc++ -static-libgcc
 * flags: -Wl,--no-as-needed -l:libunwind.so.1
 * stdout: caught=10
 * calls: outer=10 middle=10 thrower=10 after=10
 * edges: main>outer outer>middle middle>thrower main>after
 * unwound: outer=10 middle=10 thrower=10 after=0 main=0
 */
#include "gauntlet.h"

TRACED void thrower(int value)
{
	throw value;
}

TRACED void middle(int value)
{
	thrower(value);
	puts("unreachable");
}

TRACED void outer(int value)
{
	middle(value);
	puts("unreachable");
}

TRACED void after()
{
}

int main()
{
	int caught = 0;

	for (int i = 0; i < 10; i++) {
		try {
			outer(i);
		} catch (int value) {
			caught += value == i;
		}
		after();
	}
	printf("caught=%d\n", caught);
}
