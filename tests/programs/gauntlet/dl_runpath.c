/*
 * dlopen searches the RUNPATH of its caller, and dlsym(RTLD_NEXT) starts after its caller. Both
 * find it by their return address, which after a tail call is that of the traced function.
 *
 * plugin: libplugin.so -DPLUGIN
 * each: direct tail
 * stdout: plugin=5 next=1
 * calls: entry=1 find_next=1
 * edges: main>entry main>find_next
 */
#include "gauntlet.h"

#ifdef PLUGIN

int entry(void)
{
	return 5;
}

#else

#include <dlfcn.h>

TRACED void *load(const char *name)
{
	return dlopen(name, RTLD_NOW);
}

TRACED void *find_next(const char *name)
{
	return dlsym(RTLD_NEXT, name);
}

int main(int argc, char **argv)
{
	void *library = MODE("tail") ? load("libplugin.so") : dlopen("libplugin.so", RTLD_NOW);
	int (*entry)(void);

	CHECK(library);
	entry = dlsym(library, "entry");
	printf("plugin=%d next=%d\n", entry(), find_next("getpid") != NULL);
}

#endif
