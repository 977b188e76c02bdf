/*
 * hot THREADS [SECONDS [writable]]
 *
 * Threads call `hot` until its code changes, for SECONDS at most. Then they go on, and now and then
 * call `rare`, which calls it too. `writable` makes the code so, and writes to it at the end.
 */
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define TRACED __attribute__((noipa, aligned(64)))
#define UNTRACED __attribute__((no_instrument_function))

enum {
	ROUNDS = 20,
	MOST_THREADS = 8,
	WATCHED_BYTES = 48,
};

static char first_code[WATCHED_BYTES];
static volatile bool saw_change;
static time_t patience = 30;

TRACED long hot(long number)
{
	return number * 3 + 1;
}

TRACED long slow(void)
{
	return usleep(10);
}

TRACED long rare(long number)
{
	return hot(number) + hot(number) + labs(number) + slow();
}

UNTRACED static inline __attribute__((always_inline)) long spin(void)
{
	long sum = 0;

	for (int i = 0; i < 5000; i++)
		sum += hot(i);
	if (memcmp(first_code, (const void *)hot, sizeof(first_code)) != 0)
		saw_change = true;
	return sum;
}

TRACED void *work(void *sum)
{
	for (time_t end = time(NULL) + patience; !saw_change && time(NULL) < end;)
		spin();
	for (int round = 0; round < ROUNDS; round++)
		*(long *)sum += spin() + rare(round);
	return NULL;
}

int main(int argc, char **argv)
{
	char *page = (char *)hot - (size_t)hot % getpagesize();
	pthread_t threads[MOST_THREADS];
	long sums[MOST_THREADS] = {0};
	int count = atoi(argv[1]);

	if (argc > 2)
		patience = atoi(argv[2]);
	if (argc > 3)
		mprotect(page, 1, PROT_READ | PROT_WRITE | PROT_EXEC);
	memcpy(first_code, (const void *)hot, sizeof(first_code));
	for (int i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, work, &sums[i]);
	for (int i = 0; i < count; i++) {
		pthread_join(threads[i], NULL);
		printf("%ld\n", sums[i]);
	}
	if (argc > 3)
		*(volatile char *)page = *page;
	puts(saw_change ? "changed" : "unchanged");
	return 0;
}
