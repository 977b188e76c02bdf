/*
 * Neither the hooks nor the runtime's start change errno.
 *
 * stdout: bad=0 errno_at_main=0
 * calls: set_errno=100000 get_errno=100000
 * edges: main>set_errno
 */
#include "gauntlet.h"

TRACED void set_errno(int value)
{
	errno = value;
}

TRACED int get_errno(void)
{
	return errno;
}

int main(void)
{
	int at_main = errno;
	int bad = 0;

	for (int i = 0; i < 100000; i++) {
		set_errno(1000 + i);
		bad += get_errno() != 1000 + i;
	}
	printf("bad=%d errno_at_main=%d\n", bad, at_main);
}
