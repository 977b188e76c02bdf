/* The program calls libouter, which calls libinner. It also loads libplugin, three times. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define TRACED __attribute__((noipa))

int inner(int number);
int outer(int number);

#if defined(INNER)
TRACED static int hidden(int number)
{
	return number * 3 + 1000;
}

int inner(int number)
{
	return hidden(number) + 1;
}
#elif defined(OUTER)
int outer(int number)
{
	return inner(number) + inner(number + 1);
}
#elif defined(PLUGIN)
static int state;

TRACED static void prepare(void)
{
	state = getppid() > 0;
}

__attribute__((constructor)) static void plugin_start(void)
{
	prepare();
	state++;
}

int plugin_work(void)
{
	return state + 1000;
}
#else
static void *idle(void *unused)
{
	for (;;)
		pause();
	return unused;
}

/* With a second argument, another thread runs meanwhile. */
int main(int argc, char **argv)
{
	int sum = outer(1);
	pthread_t thread;

	if (argc > 2)
		pthread_create(&thread, NULL, idle, NULL);
	for (int i = 0; i < 3; i++) {
		void *plugin = dlopen(argv[1], RTLD_LAZY);

		sum += ((int (*)(void))dlsym(plugin, "plugin_work"))();
		dlclose(plugin);
	}
	printf("%d\n", sum);
	return 0;
}
#endif
