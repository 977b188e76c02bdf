/* Calls the loader's functions, which go by their return addresses, and then works on its own. */
#define _GNU_SOURCE
#include <dlfcn.h>

#include "../gauntlet/gauntlet.h"

int main(void)
{
	void *library = dlopen("libm.so.6", RTLD_NOW);
	void *next = dlsym(RTLD_NEXT, "puts");

	printf("%p %p\n", library, next);
	return !library || !next;
}
