/* Calls into libc and libm in the ways that a linker treats differently. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gauntlet/gauntlet.h"

/* Taking its address makes the linker route getppid through the GOT, or give it a fixed stub. */
static pid_t (*volatile ask_parent)(void);
static int (*volatile in_data)(const char *, const char *) = strcmp;

TRACED int compare(const void *left, const void *right)
{
	return *(const int *)left - *(const int *)right;
}

TRACED long by_tail_call(const char *text)
{
	return strtol(text, NULL, 10);
}

TRACED double work(const char *text)
{
	int pair[] = {2, 1};

	qsort(pair, 2, sizeof(pair[0]), compare);
	/* The loader picks strlen and cos by processor. */
	return pair[0] + strlen(text) + cos(0) + by_tail_call(text) + (getppid() > 0);
}

int main(void)
{
	double sum = 0;

	ask_parent = getppid;
	for (int i = 0; i < 10; i++)
		sum += work("42");
	/* More arguments than registers. */
	printf("%d %d %d %d %d %d %d sum=%.1f same=%d\n", 1, 2, 3, 4, 5, 6, 7, sum,
	       ask_parent == getppid && in_data == strcmp);
	return strcmp("a", "a");
}
