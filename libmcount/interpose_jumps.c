/* Stand-ins that only notice that calls may be left without returning. See survey.h. */
#include <dlfcn.h>
#include <link.h>
#include <setjmp.h>

#include "libmcount/loader.h"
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
	task_expect_jump();
	return REAL(_dl_find_object)(address, result);
}
#endif
