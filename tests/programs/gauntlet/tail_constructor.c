/*
 * A constructor ends by jumping to another library, and so returns where no hook can be. The calls
 * that follow lie deeper on the stack, and are not its own.
 *
 * library: libearly.so -DLIBRARY
 * calls: start=1 elsewhere=1 main=1
 * edges: start>elsewhere
 * roots: start main
 * guessed: start elsewhere
 */
#include "gauntlet.h"

void elsewhere(void);

#ifdef LIBRARY

UNTRACED void elsewhere(void)
{
}

#else

__attribute__((constructor)) TRACED void start(void)
{
	elsewhere();
}

int main(void)
{
	return getpid() < 0;
}

#endif
