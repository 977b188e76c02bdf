/*
 * 2,000 threads, ten at a time or all alive together.
 *
 * each: batches together
 * stdout: sum=10000
 * calls: worker=2000 work=10000
 * edges: worker>work
 */
#include "gauntlet.h"

enum {
	THREADS = 2000
};

static pthread_t threads[THREADS];
static pthread_barrier_t all_started;
static _Atomic int sum;

TRACED void work(void)
{
	sum++;
}

TRACED void *worker(void *unused)
{
	for (int i = 0; i < 5; i++)
		work();
	pthread_barrier_wait(&all_started);
	return unused;
}

int main(int argc, char **argv)
{
	int batch = MODE("together") ? THREADS : 10;
	pthread_attr_t small_stack;

	pthread_attr_init(&small_stack);
	pthread_attr_setstacksize(&small_stack, 64 << 10);
	pthread_barrier_init(&all_started, NULL, batch);
	for (int done = 0; done < THREADS; done += batch) {
		for (int i = 0; i < batch; i++)
			CHECK(pthread_create(&threads[i], &small_stack, worker, NULL) == 0);
		for (int i = 0; i < batch; i++)
			pthread_join(threads[i], NULL);
	}
	printf("sum=%d\n", sum);
}
