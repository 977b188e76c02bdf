/* A server of sorts, driven by its input: `fast N`, `slow`, `crash`. One thread only waits. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile unsigned int sink;
static pthread_barrier_t started;

/* Its duration varies, so that the trace does not compress to nothing. */
static void parse(void)
{
	for (unsigned int spins = sink >> 8 & 63; spins; spins--)
		sink += spins;
	sink = sink * 1103515245 + 12345;
}

static void handle(int microseconds)
{
	parse();
	if (microseconds)
		usleep(microseconds);
}

static void first_request(void)
{
}

static void last_request(void)
{
}

static void *wait_forever(void *unused)
{
	pthread_barrier_wait(&started);
	pause();
	return unused;
}

static void serve(void)
{
	char line[64];

	first_request();
	while (fgets(line, sizeof(line), stdin)) {
		if (strncmp(line, "fast ", 5) == 0) {
			for (long count = strtol(line + 5, NULL, 10); count; count--)
				handle(0);
		} else if (strcmp(line, "slow\n") == 0) {
			handle(400000);
		} else {
			abort();
		}
		printf("%d\n", getpid());
		fflush(stdout);
	}
	last_request();
}

int main(void)
{
	pthread_t thread;

	pthread_barrier_init(&started, NULL, 2);
	pthread_create(&thread, NULL, wait_forever, NULL);
	pthread_barrier_wait(&started);
	usleep(20000);
	serve();
}
