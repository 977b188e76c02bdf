/* Stand-ins that notice new stacks, and that calls may be left without returning: see survey.h. */
#include <dlfcn.h>
#include <link.h>
#include <setjmp.h>
#include <ucontext.h>

#include "arch/x86_64/runtime/code_shape.h"
#include "libmcount/file_list.h"
#include "libmcount/loader.h"
#include "libmcount/patches.h"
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

void *before_makecontext(const struct hook_registers *registers)
{
	const stack_t *stack = &((const ucontext_t *)hook_first_argument(registers))->uc_stack;
	struct writer *writer = current_writer();

	if (writer && writer->ring) {
		writer_note(writer, NOTE_STACK_LOW, (uintptr_t)stack->ss_sp);
		writer_note(writer, NOTE_STACK_HIGH, (uintptr_t)stack->ss_sp + stack->ss_size);
	}
	return REAL(makecontext);
}

/* Every unwinder, a static one too, finds its tables with this or with _dl_find_object. */
void *before_dl_iterate_phdr(const struct hook_registers *registers)
{
	task_expect_jump();
	return file_lister_for(*slot_by_rule(SLOT_ON_TOP, registers));
}

#if __GLIBC_PREREQ(2, 35)
EXPORTED int _dl_find_object(void *address, struct dl_find_object *result)
{
	int failure = REAL(_dl_find_object)(address, result);
	const struct module *module = failure ? module_with_stub((uintptr_t)address) : NULL;

	task_expect_jump();
	/* The stubs pass for a part of the runtime. */
	if (!module || REAL(_dl_find_object)(_DYNAMIC, result))
		return failure;
	result->dlfo_map_start = (void *)module->stubs.start;
	result->dlfo_map_end = (void *)module->stubs.end;
	result->dlfo_eh_frame = stub_notes(module)->unwind.index;
	return 0;
}
#endif
