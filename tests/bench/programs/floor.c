/* Prints the nanoseconds that two reads of the cycle counter take: no timed call can cost less. */
#include <stdio.h>
#include <time.h>

enum {
	PAIRS = 5000000
};

static volatile unsigned long long sink;

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1e9 + time.tv_nsec;
}

int main(void)
{
	double start = now();

	for (int i = 0; i < PAIRS; i++) {
		sink = __builtin_ia32_rdtsc();
		sink = __builtin_ia32_rdtsc();
	}
	printf("%f\n", (now() - start) / PAIRS);
}
