#include "libmcount/wrapped_calls.h"

#include "arch/x86_64/runtime/code_shape.h"
#include "libmcount/patches.h"
#include "libmcount/pauses.h"
#include "libmcount/peek.h"
#include "libmcount/task.h"

/* All zeros if another library stands in for malloc: sanitizers and profilers walk the stack. */
static struct span c_libraries[4];
static bool has_looked;

static struct span code_defining(const char *name)
{
	const struct module *module = module_with_code((uintptr_t)next_definition(name));

	return module ? module->code : (struct span){0};
}

static bool is_in_c_library(uintptr_t function)
{
	if (!LOAD(has_looked)) {
		PAUSE;
		struct span libc = code_defining("gnu_get_libc_version");

		if (span_holds(libc, (uintptr_t)first_definition("malloc"))) {
			c_libraries[0] = libc;
			c_libraries[1] = code_defining("fegetround");
			c_libraries[2] = code_defining("_ZNSt8ios_base4InitC1Ev");
			c_libraries[3] = code_defining("__gcc_personality_v0");
		}
		STORE(has_looked, true);
	}
	for (size_t i = 0; i < ARRAY_SIZE(c_libraries); i++) {
		if (span_holds(c_libraries[i], function))
			return true;
	}
	return false;
}

/* Until the loader has bound an import, its GOT entry leads back into the file. */
static uintptr_t bound_function(const struct module *module, uint32_t number)
{
	const struct planned_import *import = &plan_imports(module->plan)[number];
	uintptr_t function = import_target(module, import);

	if (!module_holds(module, function))
		return function;
	return (uintptr_t)first_definition(file_string(&module->file, import->name));
}

static bool can_read_stack_arguments(const struct ring *ring, uintptr_t slot)
{
	uintptr_t last = slot + STACK_ARGUMENT_WORDS * sizeof(uintptr_t);

	return page_start(last) == page_start(slot) ||
	       (slot >= ring->stack_low && last < ring->stack_high) ||
	       is_readable(last, sizeof(uintptr_t));
}

void hook_wrapping(const struct hook_registers *registers)
{
	uintptr_t *argument = hook_argument(registers);
	const struct module *module = &modules[(uint32_t)*argument >> ARGUMENT_SITE_BITS];
	const struct module *caller = known_module_holding(hook_site(registers));
	const struct writer *writer = current_writer();

	*argument = writer && writer->ring && (!caller || caller == module || !caller->plan) &&
		    can_read_stack_arguments(writer->ring, (uintptr_t)(argument + 1)) &&
		    is_in_c_library(bound_function(module, *argument & ARGUMENT_SITE));
	if (*argument)
		task_forget_unseen_return();
}
