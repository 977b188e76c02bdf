/*
 * Tail calls nest under their caller.
 *
 * stdout: even=1 chain=13
 * calls: is_even=5001 is_odd=5000 first=1 second=1 third=1 after=1
 * edges: first>second second>third main>after
 */
#include "gauntlet.h"

int is_odd(int number);

TRACED int is_even(int number)
{
	return number ? is_odd(number - 1) : 1;
}

TRACED int is_odd(int number)
{
	return number ? is_even(number - 1) : 0;
}

TRACED int third(int value)
{
	return value + 1;
}

TRACED int second(int value)
{
	return third(value * 2);
}

TRACED int first(int value)
{
	return second(value + 5);
}

TRACED void after(void)
{
}

int main(void)
{
	int even = is_even(10000);
	int chain = first(1);

	after();
	printf("even=%d chain=%d\n", even, chain);
}
