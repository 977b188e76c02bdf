/*
 * __morestack goes on at the byte after the `ret` that its call returns to.
 * With -pg, gcc may call mcount only after that.
 *
 * flags: -fsplit-stack
 * except: clang -pg
 * stdout: depth=1000
 * calls: descend=1001
 * guessed: descend main
 */
#include "gauntlet.h"

TRACED int descend(int left)
{
	volatile char room[1000];

	room[0] = 1;
	return left ? descend(left - 1) + room[0] : 0;
}

int main(void)
{
	printf("depth=%d\n", descend(1000));
	return 0;
}
