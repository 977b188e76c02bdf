/* Stand-ins that notice that calls may be left without returning. See survey.h. */
#include <dlfcn.h>
#include <link.h>
#include <setjmp.h>

#include "arch/x86_64/runtime/code_shape.h"
#include "libmcount/file_list.h"
#include "libmcount/loader.h"
#include "libmcount/task.h"
#include "libmcount/trampolines.h"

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

/* Every unwinder, a static one too, finds its tables with this or with _dl_find_object. */
void *before_dl_iterate_phdr(const struct hook_registers *registers)
{
	task_expect_jump();
	return file_lister_for(*slot_by_rule(SLOT_ON_TOP, registers));
}

#if __GLIBC_PREREQ(2, 35)
EXPORTED int _dl_find_object(void *address, struct dl_find_object *result)
{
	const struct trampolines *block = trampolines_at((uintptr_t)address);
	/* Trampolines pass for a part of the runtime. */
	int failure = REAL(_dl_find_object)(block ? _DYNAMIC : address, result);

	task_expect_jump();
	if (block && !failure) {
		result->dlfo_map_start = (void *)block->code.start;
		result->dlfo_map_end = (void *)block->code.end;
		result->dlfo_eh_frame = (void *)block->unwind.index;
	}
	return failure;
}
#endif
