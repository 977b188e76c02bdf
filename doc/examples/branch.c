/*
 * A branch that no CPU can predict. Expect Bad Speculation, from Branch Mispredicts:
 *
 *   gcc -pg -O2 branch.c && ftr record --topdown -F guess ./a.out && ftr report --topdown
 */
#include <stdint.h>
#include <stdio.h>

static volatile long heads;

__attribute__((noinline)) void guess(long tosses)
{
	uint64_t state = 1;

	for (long i = 0; i < tosses; i++) {
		state = state * 6364136223846793005U + 1442695040888963407U;
		/* The store is volatile, so the compiler has to branch around it. */
		if (state >> 63)
			heads = heads + 1;
	}
}

int main(void)
{
	guess(20000000);
	printf("%ld heads\n", heads);
	return 0;
}
