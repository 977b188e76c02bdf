/* Has one fault for each sanitizer, and the argument chooses which. */
#include <pthread.h>

#include "../gauntlet/gauntlet.h"

static int shared;

TRACED void leak(void)
{
	static void *volatile block;

	block = malloc(64);
	block = NULL;
	(void)block;
}

TRACED void overflow(void)
{
	volatile char *block = malloc(8);
	volatile int past = 8;

	block[past] = 1;
	free((void *)block);
}

TRACED int crash(int *nowhere)
{
	getpid();
	return *nowhere; /* NOLINT(clang-analyzer-core.NullDereference): it is the fault */
}

TRACED void *race(void *unused)
{
	shared++;
	return unused;
}

TRACED void uninitialized(void)
{
	volatile int *block = malloc(sizeof(*block));

	if (*block == 12345) /* NOLINT(clang-analyzer-core.UndefinedBinaryOperatorResult) */
		puts("by chance");
	free((void *)block);
}

TRACED void start_race(void)
{
	pthread_t thread;

	CHECK(pthread_create(&thread, NULL, race, NULL) == 0);
	usleep(100000);
	race(NULL);
	pthread_join(thread, NULL);
}

TRACED void choose(int argc, char **argv)
{
	if (MODE("leak"))
		leak();
	if (MODE("overflow"))
		overflow();
	if (MODE("crash"))
		crash(NULL);
	if (MODE("race"))
		start_race();
	if (MODE("uninitialized"))
		uninitialized();
	NO_TAIL_CALL();
}

int main(int argc, char **argv)
{
	choose(argc, argv);
	return 0;
}
