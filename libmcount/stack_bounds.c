#include "libmcount/stack_bounds.h"

#include <sys/resource.h>

#include "libmcount/loader.h"
#include "libmcount/peek.h"
#include "libmcount/system.h"
#include "utils/base/macros.h"

#define DESCRIPTOR_SIZE 2048
#define LARGEST_MAIN_STACK (UINT64_C(16) << 30)

/*
 * pthread_getattr_np allocates, so this reads the thread's descriptor instead. glibc puts it at the
 * top of the stack, and it holds that stack's address and size side by side.
 */
static bool find_thread_stack(uint64_t *low, uint64_t *high)
{
	uintptr_t descriptor = thread_pointer();
	const uintptr_t *words = (const uintptr_t *)descriptor;

	if (!is_readable(descriptor, DESCRIPTOR_SIZE))
		return false;
	for (size_t i = 0; i + 1 < DESCRIPTOR_SIZE / sizeof(*words); i++) {
		uintptr_t start = words[i];
		uintptr_t size = words[i + 1];

		if (start > size && start < descriptor && size >= 2 * PAGE_BYTES &&
		    start + size - descriptor < 2 * PAGE_BYTES) {
			*low = start;
			*high = descriptor;
			return true;
		}
	}
	return false;
}

void find_stack_bounds(uint64_t *low, uint64_t *high)
{
	struct rlimit limit = {.rlim_cur = RLIM_INFINITY};

	if (find_thread_stack(low, high))
		return;
	SYSCALL(getrlimit, RLIMIT_STACK, &limit);
	*high = (uintptr_t)initial_environment();
	*low = *high - MIN(limit.rlim_cur, LARGEST_MAIN_STACK);
}
