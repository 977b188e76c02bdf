/* Dies in the way that its argument names, with main, doomed and last_words open. */
#include "../gauntlet/gauntlet.h"

TRACED void returned_earlier(void)
{
}

TRACED void overflow(long levels)
{
	volatile char ballast[1024];

	ballast[0] = 1;
	if (levels)
		overflow(levels - ballast[0]);
	NO_TAIL_CALL();
}

TRACED void last_words(const char *way, volatile int *nowhere)
{
	if (strcmp(way, "abort") == 0)
		abort();
	if (strcmp(way, "trap") == 0)
		__builtin_trap();
	if (strcmp(way, "overflow") == 0)
		overflow(-1);
	*nowhere = 1;
}

TRACED void *doomed(void *way)
{
	returned_earlier();
	last_words(way ? way : "segv", NULL);
	return way;
}

int main(int argc, char **argv)
{
	if (MODE("thread"))
		run_thread(doomed);
	doomed(argv[1]);
}
