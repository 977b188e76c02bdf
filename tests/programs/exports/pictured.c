/* A small tree with known counts, a library call, one slow call and a second thread. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

static void inner(void)
{
}

static void outer(int calls)
{
	while (calls--)
		inner();
}

static void nap(void)
{
	usleep(20000);
}

static void *worker(void *unused)
{
	prctl(PR_SET_NAME, "helper");
	inner();
	return unused;
}

int main(int argc, char **argv)
{
	int calls = argc > 1 ? atoi(argv[1]) : 8;
	pthread_t thread;

	for (int i = 0; i < 5; i++)
		outer(calls);
	nap();
	pthread_create(&thread, NULL, worker, NULL);
	return pthread_join(thread, NULL);
}
