/*
 * All 512 bits of the eight argument registers survive, and of the result.
 *
 * cpu: avx512f
 * flags: -mavx512f
 * stdout: bad=0
 * calls: combine=200000
 * edges: main>combine
 */
#include "gauntlet.h"

typedef long longs __attribute__((vector_size(64)));

TRACED longs combine(longs a, longs b, longs c, longs d, longs e, longs f, longs g, longs h)
{
	return a + b + c + d + e + f + g + h;
}

int main(void)
{
	const longs ramp = {1, 2, 3, 4, 5, 6, 7, 8};
	int bad = 0;

	for (long i = 0; i < 200000; i++) {
		longs sum = combine(ramp + i, ramp, ramp, ramp, ramp, ramp, ramp, ramp << 1);

		for (int lane = 0; lane < 8; lane++)
			bad += sum[lane] != i + 9 * ramp[lane];
	}
	printf("bad=%d\n", bad);
}
