/*
 * Library calls through pointers, with little room between them.
 *
 * flags: -fno-builtin
 * stdout: sum=11
 * calls: abs=3 labs=1 atoi=1
 * edges: thrice>abs by_name>labs last>atoi
 */
#define _GNU_SOURCE
#include <dlfcn.h>

#include "gauntlet.h"

static int (*volatile absolute)(int) = abs;
static int (*volatile parse)(const char *) = atoi;

TRACED int thrice(int (*function)(int), int number)
{
	int once = function(number);

	return once + function(function(number));
}

TRACED long by_name(void)
{
	long (*function)(long) = dlsym(RTLD_DEFAULT, "labs");

	return function(-3) + 1;
}

TRACED int last(const char *digits)
{
	return parse(digits);
}

int main(void)
{
	long sum = thrice(absolute, -1);

	sum += by_name();
	sum += last("5");
	printf("sum=%ld\n", sum);
	return 0;
}
