/*
 * Does what each line on stdin says and then answers it, so a test knows which calls were made.
 * At the end of input it prints how many SIGINTs, SIGTERMs and SIGHUPs it caught.
 */
#include "../gauntlet/gauntlet.h"

#include <dlfcn.h>

static volatile int caught;

TRACED void work(void)
{
}

TRACED void other_work(void)
{
}

/* An irregular order, so that the trace does not compress to nothing. */
TRACED void batch(long calls)
{
	for (unsigned noise = 1; calls > 0; calls--) {
		noise = noise * 1103515245 + 12345;
		work();
		if (noise >> 31)
			other_work();
	}
}

TRACED void *in_thread(void *calls)
{
	batch(*(long *)calls);
	return NULL;
}

TRACED void on_signal(int number)
{
	caught += number != 0;
	CHECK(write(STDOUT_FILENO, "caught\n", 7) == 7);
}

TRACED void obey(const char *order, long calls)
{
	if (strcmp(order, "work") == 0) {
		batch(calls);
	} else if (strcmp(order, "thread") == 0) {
		pthread_t thread;

		CHECK(pthread_create(&thread, NULL, in_thread, &calls) == 0);
		pthread_join(thread, NULL);
	} else if (strcmp(order, "spawn") == 0) {
		CHECK(system("ls >/dev/null") == 0);
	} else if (strcmp(order, "load") == 0) {
		CHECK(dlopen("libm.so.6", RTLD_NOW));
	} else if (strcmp(order, "catch") == 0) {
		signal(SIGINT, on_signal);
		signal(SIGTERM, on_signal);
		signal(SIGHUP, on_signal);
	}
}

TRACED void finish(void)
{
	printf("finished, caught %d\n", caught);
}

int main(void)
{
	char line[64];

	setlinebuf(stdout);
	while (fgets(line, sizeof(line), stdin)) {
		long calls = atol(line + strcspn(line, " "));

		obey(strtok(line, " \n"), calls);
		puts("done");
	}
	finish();
}
