/* Called by the stubs of arch/x86_64/late_binding.h. */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cmds/message.h"

/* `names` is the library's, and after its terminator the function's. */
void *bind_late(void **address, const char *names)
{
	int callers_errno = errno;
	void *library = dlopen(names, RTLD_LAZY);
	void *function = library ? dlsym(library, names + strlen(names) + 1) : NULL;

	if (!function) {
		say("%s; install that library, or build ftr again", dlerror());
		exit(EXIT_FAILURE);
	}
	__atomic_store_n(address, function, __ATOMIC_RELEASE);
	errno = callers_errno;
	return function;
}
