/*
 * Many short calls on little data. Expect Retiring and Frontend Bound:
 *
 *   gcc -pg -O1 fibonacci.c && ftr record --topdown -F fibonacci ./a.out && ftr report --topdown
 */
#include <stdio.h>

/* It has no hooks, which would take far longer than the function itself. */
__attribute__((no_instrument_function)) static long recurse(int n)
{
	return n < 2 ? n : recurse(n - 1) + recurse(n - 2);
}

__attribute__((noinline)) long fibonacci(int n)
{
	return recurse(n);
}

int main(void)
{
	printf("%ld\n", fibonacci(35));
	return 0;
}
