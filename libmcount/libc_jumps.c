#include "libmcount/libc_jumps.h"

#include "arch/x86_64/runtime/function_jump.h"
#include "libmcount/code_memory.h"
#include "libmcount/loader.h"
#include "libmcount/strings.h"

bool replace_libc_function(const char *name, void *replacement)
{
	uintptr_t function = (uintptr_t)libc_definition(name);

	/* An older libc has no execveat. */
	if (!function)
		return true;

	struct function_jump jump = plan_function_jump(function, (uintptr_t)replacement);
	struct span code = {jump.address, jump.address + jump.size};

	if (!open_code(code))
		return write_unwritable(jump.address, jump.bytes, jump.size);
	copy_bytes((void *)jump.address, jump.bytes, jump.size);
	close_code(code);
	return true;
}
