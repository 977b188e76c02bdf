/*
 * A linked library's constructors run before a preloaded one's. This one throws and catches.
 *
 * library: libearly.so -DLIBRARY
 * stdout: caught=3
 * calls: early=1 thrower=3 recovered=3 main=1
 * edges: early>thrower early>recovered
 * unwound: thrower=3 early=0
 */
#include "gauntlet.h"

#ifdef LIBRARY

int caught;

TRACED void thrower()
{
	throw 1;
}

TRACED void recovered()
{
	caught++;
}

TRACED __attribute__((constructor)) void early()
{
	for (int i = 0; i < 3; i++) {
		try {
			thrower();
		} catch (int) {
			recovered();
		}
	}
}

#else

extern int caught;

int main()
{
	printf("caught=%d\n", caught);
}

#endif
