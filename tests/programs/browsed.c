/*
 * A trace to browse. handle(ROUNDS - 3) is the one slow call of its function; a second thread,
 * a recursion and names that are hard to draw come with it. The argument is the number of rounds.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#define PASTE(a, b) a##b
#define TWICE(name) PASTE(name, name)
#define JOIN(a, b) PASTE(a, b)
#define LONG_NAME JOIN(TWICE(TWICE(TWICE(TWICE(TWICE(very_long_))))), end)

static int rounds = 20;

int parse(int n, const char *word)
{
	return n + *word;
}

void stall(void)
{
	usleep(600000);
}

int handle(int n)
{
	if (n == rounds - 3)
		stall();
	return parse(n, n == 7 ? "needle" : "hay") - 'h';
}

void serve(void)
{
	for (int i = 0; i < rounds; i++)
		handle(i);
}

int descend(int levels)
{
	return levels ? descend(levels - 1) + 1 : 0;
}

void 日本語の関数(void)
{
}

void LONG_NAME(void)
{
}

void prepare(void)
{
	descend(100);
	日本語の関数();
	LONG_NAME();
}

void *work(void *unused)
{
	pthread_setname_np(pthread_self(), "worker");
	parse(-1, "other");
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t worker;

	if (argc > 1)
		rounds = atoi(argv[1]);
	prepare();
	serve();
	pthread_create(&worker, NULL, work, NULL);
	return pthread_join(worker, NULL);
}
