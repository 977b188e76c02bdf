/*
 * Cancellation and pthread_exit unwind a thread's stack, and run its destructors and then those of
 * its keys.
 *
 * each: cancel exit
 * stdout: stopped=1 destroyed=2 keys=1
 * calls: worker=1 inner=1 count_destructor=2 destroy_key=1 after=1
 * edges: worker>inner main>after
 * unwound: worker=1 inner=1 count_destructor=0
 */
#include <semaphore.h>

#include "gauntlet.h"

static int destroyed, keys;
static bool cancel;
static sem_t ready;
static pthread_key_t key;

TRACED void count_destructor()
{
	destroyed++;
}

TRACED void destroy_key(void *)
{
	keys++;
}

struct guard {
	UNTRACED ~guard()
	{
		count_destructor();
	}
};

TRACED void inner()
{
	guard on_exit;

	sem_post(&ready);
	if (!cancel)
		pthread_exit(PTHREAD_CANCELED);
	for (;;)
		pause();
}

TRACED void *worker(void *)
{
	guard on_exit;

	pthread_setspecific(key, &key);
	inner();
	return nullptr;
}

TRACED void after()
{
}

int main(int argc, char **argv)
{
	pthread_t thread;
	void *result;

	cancel = MODE("cancel");
	sem_init(&ready, 0, 0);
	pthread_key_create(&key, destroy_key);
	CHECK(pthread_create(&thread, nullptr, worker, nullptr) == 0);
	sem_wait(&ready);
	if (cancel)
		pthread_cancel(thread);
	pthread_join(thread, &result);
	after();
	printf("stopped=%d destroyed=%d keys=%d\n", result == PTHREAD_CANCELED, destroyed, keys);
}
