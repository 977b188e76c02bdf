/*
 * Nothing unusual but an exit status.
 *
 * stdout: total=30
 * exit: 3
 * calls: main=1 outer=5 inner=15
 * edges: main>outer outer>inner
 */
#include "gauntlet.h"

TRACED int inner(int number, const char *text)
{
	return number + (text[0] == 'h');
}

TRACED int outer(void)
{
	int sum = 0;

	for (int i = 0; i < 3; i++)
		sum += inner(i, "hi");
	return sum;
}

int main(void)
{
	int total = 0;

	for (int i = 0; i < 5; i++)
		total += outer();
	printf("total=%d\n", total);
	return 3;
}
