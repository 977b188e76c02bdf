/*
 * Threads load and close a library at once, whose constructor and destructor are traced, and one
 * thread forks meanwhile.
 *
 * plugin: libplugin.so -DPLUGIN
 * stdout: sum=400
 * calls: entry=80 use=80
 * edges: use>entry worker>use
 */
#include "gauntlet.h"

#ifdef PLUGIN

static int value;

TRACED __attribute__((constructor)) void set_up(void)
{
	value = 5;
}

TRACED __attribute__((destructor)) void tear_down(void)
{
	value = 0;
}

int entry(void)
{
	return value;
}

#else

#include <dlfcn.h>

static _Atomic int sum;

TRACED void use(void)
{
	void *library = dlopen("libplugin.so", RTLD_LAZY);
	int (*entry)(void);

	CHECK(library);
	entry = dlsym(library, "entry");
	sum += entry();
	CHECK(dlclose(library) == 0);
}

TRACED void *worker(void *unused)
{
	for (int i = 0; i < 20; i++)
		use();
	return unused;
}

TRACED int in_child(void)
{
	return 0;
}

int main(void)
{
	pthread_t threads[4];

	for (int i = 0; i < 4; i++) {
		pid_t child;

		CHECK(pthread_create(&threads[i], NULL, worker, NULL) == 0);
		child = fork();
		if (!child)
			_exit(in_child());
		CHECK(exit_status_of(child) == 0);
	}
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
	printf("sum=%d\n", sum);
}

#endif
