/* Stand-ins that notice that calls may be left without returning. See survey.h. */
#include <dlfcn.h>
#include <link.h>
#include <setjmp.h>

#include "libmcount/loader.h"
#include "libmcount/patches.h"
#include "libmcount/system.h"
#include "libmcount/task.h"

/* Fortified code calls this in place of the other three. */
void __longjmp_chk(jmp_buf target, int value);

/* The assembly jumps to the result. */
#define DEFINE_BEFORE(name)         \
	void *before_##name(void)   \
	{                           \
		task_expect_jump(); \
		return REAL(name);  \
	}

DEFINE_BEFORE(longjmp)
DEFINE_BEFORE(_longjmp)
DEFINE_BEFORE(siglongjmp)
DEFINE_BEFORE(__longjmp_chk)

/* Every unwinder, a static one too, finds its tables with one of these two. */
DEFINE_BEFORE(dl_iterate_phdr)

#if __GLIBC_PREREQ(2, 35)
EXPORTED int _dl_find_object(void *address, struct dl_find_object *result)
{
	const void *index = trampolines_unwind_index((uintptr_t)address);
	/* Trampolines pass for a part of the runtime. */
	int failure = REAL(_dl_find_object)(index ? _DYNAMIC : address, result);

	task_expect_jump();
	if (index && !failure) {
		struct span code = trampolines_at((uintptr_t)address);

		result->dlfo_map_start = (void *)code.start;
		result->dlfo_map_end = (void *)code.end;
		result->dlfo_eh_frame = (void *)index;
	}
	return failure;
}
#endif
