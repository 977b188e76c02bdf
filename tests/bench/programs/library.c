/* `library COUNT` calls one of libc's cheapest functions that many times. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	long count = argc > 1 ? atol(argv[1]) : 1;
	long sum = 0;

	for (long i = 0; i < count; i++)
		sum += labs(i);
	printf("%ld\n", sum);
}
