/*
 * Computed gotos by distances, beside a switch whose table holds addresses.
 *
 * flags:
 * flags: -fno-pie -no-pie
 * except: -P.
 * stdout: result=3
 * calls: run=1
 * guessed: run getpid getppid getuid getgid
 */
#include "gauntlet.h"

/* NOLINTBEGIN(clang-analyzer-core.uninitialized.ArraySubscript): it follows no distances */
TRACED int run(const unsigned char *step, int kind)
{
	static const int distances[] = {0, &&b - &&a, &&c - &&a, &&d - &&a, &&e - &&a};
	int value = 0;

	switch (kind) {
	case 0:
		value = getpid();
		break;
	case 1:
		value = getppid() < 0;
		break;
	case 2:
		value = (int)getuid();
		break;
	case 3:
		value = (int)getgid();
		break;
	case 4:
		value = kind * getpid();
		break;
	case 5:
		getgid();
		break;
	default:
		break;
	}
	goto *(&&a + distances[*step++]);
a:
	value += 3;
	getpid();
b:
	value++;
c:
	value ^= 5;
	goto *(&&a + distances[*step++]);
d:
	return value;
e:
	value *= 3;
	goto *(&&a + distances[*step++]);
}

/* NOLINTEND(clang-analyzer-core.uninitialized.ArraySubscript) */

int main(void)
{
	printf("result=%d\n", run((const unsigned char[]){0, 1, 2, 4, 2, 3}, 1));
	return 0;
}
