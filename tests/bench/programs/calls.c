/* Nothing but calls: `calls DEPTH THREADS` makes 2^(DEPTH+2) - 1 of them in each thread. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static __thread volatile long sink;

__attribute__((noinline)) long leaf(long value)
{
	sink = value;
	return value + 1;
}

__attribute__((noinline)) long tree(int depth)
{
	long sum = depth ? tree(depth - 1) : leaf(depth);

	sink = sum;
	sum += depth ? tree(depth - 1) : leaf(sum);
	sink = sum;
	return sum;
}

static void *worker(void *depth)
{
	sink = tree(*(int *)depth);
	return NULL;
}

int main(int argc, char **argv)
{
	int depth = argc > 1 ? atoi(argv[1]) : 22;
	int count = argc > 2 ? atoi(argv[2]) : 1;
	pthread_t threads[count];

	for (int i = 1; i < count; i++)
		pthread_create(&threads[i], NULL, worker, &depth);
	worker(&depth);
	for (int i = 1; i < count; i++)
		pthread_join(threads[i], NULL);
	printf("%ld calls\n", count * ((4L << depth) - 1));
}
