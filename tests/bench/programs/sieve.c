/* Tight loops and hardly a call: `sieve LIMIT` counts the primes below the limit. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	long limit = argc > 1 ? strtol(argv[1], NULL, 10) : 100;
	char *is_composite = calloc(limit, 1);
	long primes = 0;

	for (long number = 2; is_composite && number < limit; number++) {
		if (is_composite[number])
			continue;
		primes++;
		for (long multiple = 2 * number; multiple < limit; multiple += number)
			is_composite[multiple] = 1;
	}
	printf("%ld\n", primes);
	free(is_composite);
	return 0;
}
