/*
 * Another library is loaded at the address of a closed one.
 *
 * plugin: libalpha.so -DWORK=alpha_work -DVALUE=1
 * plugin: libgamma.so -DWORK=gamma_work -DVALUE=3
 * stdout: sum=24 same_address=1
 * calls: alpha_work=6 gamma_work=3 entry=9
 * edges: entry>alpha_work entry>gamma_work use>entry
 */
#include "gauntlet.h"

#ifdef WORK

TRACED __attribute__((visibility("hidden"))) int WORK(void)
{
	return VALUE;
}

int entry(void)
{
	return WORK() + 1;
}

#else

#include <dlfcn.h>

static int sum;

TRACED uintptr_t use(const char *name)
{
	void *library = dlopen(name, RTLD_NOW);
	int (*entry)(void);

	CHECK(library);
	entry = dlsym(library, "entry");
	for (int i = 0; i < 3; i++)
		sum += entry();
	dlclose(library);
	return (uintptr_t)entry;
}

int main(void)
{
	uintptr_t alpha = use("libalpha.so");
	uintptr_t gamma = use("libgamma.so");

	use("libalpha.so");
	printf("sum=%d same_address=%d\n", sum, alpha == gamma);
}

#endif
