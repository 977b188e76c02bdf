/*
 * The upper halves of vector registers survive, over enough calls to reach the slow paths.
 *
 * cpu: avx2
 * flags: -mavx2
 * stdout: bad=0
 * calls: add=200000
 * edges: main>add
 */
#include "gauntlet.h"

typedef float floats __attribute__((vector_size(32)));

TRACED floats add(floats left, floats right)
{
	return left + right;
}

int main(void)
{
	const floats ramp = {0, 1, 2, 3, 4, 5, 6, 7};
	int bad = 0;

	for (int i = 0; i < 200000; i++) {
		floats sum = add(ramp, ramp + (float)i);

		for (int lane = 0; lane < 8; lane++)
			bad += sum[lane] != i + 2 * lane;
	}
	printf("bad=%d\n", bad);
}
