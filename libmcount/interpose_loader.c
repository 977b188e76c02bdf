/* Stand-ins for the functions that load code or look at return addresses. */
#include <dlfcn.h>
#include <execinfo.h>

#include "arch/x86_64/runtime/code_shape.h"
#include "libmcount/edges.h"
#include "libmcount/file_changes.h"
#include "libmcount/hooks.h"
#include "libmcount/modules.h"
#include "libmcount/patches.h"
#include "libmcount/session.h"
#include "libmcount/unhooking.h"
#include "utils/base/macros.h"

#define FRAMES_ON_STACK 512
#define MOST_FRAMES (1 << 24)

/* The loader takes the search path and the scope from the caller. The assembly jumps to the result.
 */
#define DEFINE_BEFORE(name)                                         \
	void *before_##name(const struct hook_registers *registers) \
	{                                                           \
		release_slot(slot_by_rule(SLOT_ON_TOP, registers)); \
		change_missed_files();                              \
		return REAL(name);                                  \
	}

DEFINE_BEFORE(dlopen)
DEFINE_BEFORE(dlmopen)
DEFINE_BEFORE(dlsym)
DEFINE_BEFORE(dlvsym)

EXPORTED int dlclose(void *handle)
{
	unhooking_begin_unload();

	int result = REAL(dlclose)(handle);

	modules_drop_unloaded();
	unhooking_end_unload();
	return result;
}

/* Leaves out thunks and trampolines, and whatever comes before the caller's own frame. */
static int copy_real_frames(void **to, int size, void **frames, int count, const void *caller)
{
	int first = 0;
	int copied = 0;

	while (first < count && frames[first] != caller)
		first++;
	for (int i = first < count ? first : 0; i < count && copied < size; i++) {
		if (!edge_of_thunk((uintptr_t)frames[i]) &&
		    !trampolines_at((uintptr_t)frames[i]).start)
			to[copied++] = frames[i];
	}
	return copied;
}

EXPORTED int backtrace(void **array, int size)
{
	/* Each frame may come with a thunk, and this one and a sanitizer's come on top. */
	int wanted = 2 * MIN(MAX(size, 0), MOST_FRAMES) + 3;
	void *on_stack[MIN(wanted, FRAMES_ON_STACK)];
	void **mapped = wanted > FRAMES_ON_STACK ? map_memory(wanted * sizeof(void *)) : NULL;
	void **frames = mapped ?: on_stack;
	int count = REAL(backtrace)(frames, mapped ? wanted : (int)ARRAY_SIZE(on_stack));

	count = copy_real_frames(array, size, frames, count, __builtin_return_address(0));
	if (mapped)
		unmap_memory(mapped, wanted * sizeof(void *));
	return count;
}
