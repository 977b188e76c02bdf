/*
 * gcc takes the address of an array less an offset, and that lies inside a switch's table.
 *
 * stdout: sum=2679
 * calls: choose=9 weigh=1 getpid=4
 * edges: main>choose choose>getpid
 */
#include "gauntlet.h"

#define OFFSET 8

TRACED int choose(int kind, int value)
{
	switch (kind) {
	case 0:
		getpid();
		__attribute__((fallthrough));
	case 1:
		value += 3;
		__attribute__((fallthrough));
	case 2:
		return value ^ 5;
	case 3:
		value = getpid() > 0;
		__attribute__((fallthrough));
	case 4:
		value++;
		__attribute__((fallthrough));
	case 5:
		return value * 7;
	case 6:
		getpid();
		getpid();
		__attribute__((fallthrough));
	case 7:
		value -= 2;
		__attribute__((fallthrough));
	case 8:
		return value * 2;
	default:
		return value;
	}
}

static const int weights[] = {3, 1, 4, 1, 5, 9, 2, 6, 7, 8, 9, 1, 2, 3, 4, 5, 6, 7, 8, 9};

TRACED long weigh(long end)
{
	long sum = 0;

	for (long i = OFFSET; i < end; i++)
		sum = sum * 3 + weights[i - OFFSET] * i;
	return sum;
}

int main(void)
{
	long sum = weigh(OFFSET + 5);

	for (int kind = 0; kind < 9; kind++)
		sum += choose(kind, 1);
	printf("sum=%ld\n", sum);
	return 0;
}
