/*
 * A loop that sums more memory than the caches hold. Expect Backend Bound, from Memory Bound:
 *
 *   gcc -pg -O2 sum.c && ftr record --topdown -F sum ./a.out && ftr report --topdown
 */
#include <stdio.h>
#include <stdlib.h>

#define COUNT (16L << 20)
/* Each step is to another page, where the prefetcher does not follow. */
#define STRIDE 521

__attribute__((noinline)) long sum(const long *numbers)
{
	long total = 0;

	for (long i = 0; i < COUNT; i++)
		total += numbers[i * STRIDE % COUNT];
	return total;
}

int main(void)
{
	long *numbers = malloc(COUNT * sizeof(*numbers));

	if (!numbers)
		return 1;
	for (long i = 0; i < COUNT; i++)
		numbers[i] = i;
	printf("%ld\n", sum(numbers));
	free(numbers);
	return 0;
}
