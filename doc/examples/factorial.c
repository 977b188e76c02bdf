/* A first program to trace: gcc -pg -g factorial.c && echo 5 | ftr ./a.out */
#include <stdio.h>

int factorial(int n)
{
	if (n < 2)
		return 1;
	return n * factorial(n - 1);
}

int main(void)
{
	int n;

	if (scanf("%d", &n) != 1)
		return 1;
	printf("%d! = %d\n", n, factorial(n));
	return 0;
}
