/* Calls whose callers are not in their return addresses: tail calls, callbacks and handlers. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define TRACED __attribute__((noinline, weak))

static volatile int sink;

TRACED int leaf(int value)
{
	return sink += value;
}

TRACED int second_hop(int value)
{
	return leaf(value + 1);
}

TRACED int first_hop(int value)
{
	return value & 1 ? second_hop(value) : leaf(value);
}

TRACED int compare(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

TRACED void on_signal(int number)
{
	sink = number;
}

TRACED void *work(void *unused)
{
	int numbers[] = {5, 3, 9, 1, 7};

	for (int i = 0; i < 10000; i++)
		sink = first_hop(i);
	qsort(numbers, 5, sizeof(*numbers), compare);
	raise(SIGUSR1);
	return unused;
}

int main(void)
{
	pthread_t threads[4];

	signal(SIGUSR1, on_signal);
	for (int i = 0; i < 4; i++)
		pthread_create(&threads[i], NULL, work, NULL);
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
	if (fork() == 0) {
		work(NULL);
		raise(SIGKILL);
	}
	wait(NULL);
}
