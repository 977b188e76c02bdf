/*
 * The main thread leaves by pthread_exit, through a C cleanup handler, and another carries on.
 *
 * stdout: cleaned=1
 * calls: leave=1 clean_up=1 survivor=1 work=1000
 * edges: main>leave main>clean_up survivor>work
 * unwound: leave=1
 */
#include "gauntlet.h"

static pthread_t main_thread;
static int cleaned;

TRACED void work(void)
{
}

TRACED void *survivor(void *unused)
{
	pthread_join(main_thread, NULL);
	for (int i = 0; i < 1000; i++)
		work();
	printf("cleaned=%d\n", cleaned);
	return unused;
}

TRACED void clean_up(void *count)
{
	++*(int *)count;
}

TRACED void leave(void)
{
	pthread_exit(NULL);
}

int main(void)
{
	pthread_t thread;

	main_thread = pthread_self();
	CHECK(pthread_create(&thread, NULL, survivor, NULL) == 0);
	pthread_cleanup_push(clean_up, &cleaned);
	leave();
	pthread_cleanup_pop(0);
}
