/* A small, fixed call tree to filter. With an argument it raises SIGUSR1 and SIGUSR2 on its way. */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static volatile int sink;

void leaf(int number)
{
	sink = number;
}

void nap(void)
{
	usleep(30000);
}

void middle(int number)
{
	leaf(number);
	if (number == 2)
		nap();
}

void recurse(int levels)
{
	if (levels > 1)
		recurse(levels - 1);
	leaf(-levels);
}

void first(void)
{
	middle(1);
	middle(2);
}

#line 1 "elsewhere/last.c"
void last(void)
{
	middle(atoi("3"));
}
#line 45 "filtered.c"

int main(int argc, char **argv)
{
	(void)argv;
	first();
	if (argc > 1)
		raise(SIGUSR1);
	recurse(3);
	if (argc > 1)
		raise(SIGUSR2);
	last();
	return 0;
}
