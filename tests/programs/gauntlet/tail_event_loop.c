/*
 * A library calls back from one place, and each callback ends by jumping into it.
 *
 * library: libloop.so -DLIBRARY
 * calls: first=2 second=1 leaf=3
 * edges: loop>first loop>second
 * guessed: first second leaf
 */
#include "gauntlet.h"

void loop(void (**callbacks)(void));
void leaf(void);

#ifdef LIBRARY

UNTRACED void leaf(void)
{
}

UNTRACED void loop(void (**callbacks)(void))
{
	while (*callbacks)
		(*callbacks++)();
}

#else

TRACED void first(void)
{
	leaf();
}

TRACED void second(void)
{
	leaf();
}

int main(void)
{
	void (*callbacks[])(void) = {first, first, second, NULL};

	loop(callbacks);
	return 0;
}

#endif
