/* With -DLIBRARY, a library whose resolver runs while the loader relocates; otherwise its user. */
#include "../gauntlet/gauntlet.h"

#ifdef LIBRARY
TRACED static int chosen(void)
{
	return 0;
}

TRACED static int (*resolve(void))(void)
{
	return chosen;
}

static int indirect(void) __attribute__((ifunc("resolve")));

TRACED int work(void)
{
	return indirect();
}

/* The runtime stands in for this too. */
int execvp(const char *file, char *const argv[])
{
	return file == argv[0] ? 42 : -1;
}
#else
int work(void);

int main(int argc, char **argv)
{
	CHECK(argc == 1 || execvp(argv[1], argv + 1) == 42);
	return work();
}
#endif
