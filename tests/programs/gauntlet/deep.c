/*
 * 100,000 frames.
 *
 * stdout: depth=100000
 * calls: descend=100001 bottom=1 after=1
 * edges: descend>bottom main>after
 */
#include "gauntlet.h"

TRACED int bottom(void)
{
	return 0;
}

TRACED int descend(int levels)
{
	int depth = levels ? descend(levels - 1) + 1 : bottom();

	NO_TAIL_CALL();
	return depth;
}

TRACED void after(void)
{
}

int main(void)
{
	int depth = descend(100000);

	after();
	printf("depth=%d\n", depth);
}
