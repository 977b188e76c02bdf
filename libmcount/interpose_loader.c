/* Stand-ins for the functions that load code or look at return addresses. */
#include <dlfcn.h>
#include <execinfo.h>

#include "arch/x86_64/runtime/code_shape.h"
#include "libmcount/code_memory.h"
#include "libmcount/edges.h"
#include "libmcount/file_changes.h"
#include "libmcount/hooks.h"
#include "libmcount/modules.h"
#include "libmcount/session.h"
#include "libmcount/trampolines.h"
#include "libmcount/unhooking.h"
#include "utils/base/macros.h"

#define FRAMES_ON_STACK 512
#define MOST_FRAMES (1 << 24)

static bool redirect_libc_symbol(struct code_editor *editor, const char *name)
{
	struct symbol_change change = change_to_own_definition(name);

	if (!change.place || *change.place == change.value)
		return true;
	if (!code_editor_open(editor, (uintptr_t)change.place, sizeof(*change.place),
			      (struct span){0}))
		return false;
	STORE(*change.place, change.value);
	return true;
}

/* With RTLD_DEEPBIND a library looks in libc first, which has hooks that do nothing. */
static void prepare_for_mode(int mode)
{
	static const char *const hooks[] = {"mcount", "_mcount", "__fentry__",
					    "__cyg_profile_func_enter", "__cyg_profile_func_exit"};
	struct code_editor editor;
	bool all = true;

	if (!(mode & RTLD_DEEPBIND) || !is_recording())
		return;
	code_editor_begin(&editor, FEW_EDITS);
	for (size_t i = 0; i < ARRAY_SIZE(hooks); i++)
		all &= redirect_libc_symbol(&editor, hooks[i]);
	code_editor_end(&editor);
	if (!all)
		count_loss(LOST_LIBRARIES);
}

/* Another namespace has a libc of its own, and no runtime. */
static void prepare_for_namespace(Lmid_t namespace, int mode)
{
	if (namespace == LM_ID_BASE)
		prepare_for_mode(mode);
	else if (is_recording())
		count_loss(LOST_LIBRARIES);
}

/* The loader takes the search path and the scope from the caller. The assembly jumps to the result.
 */
#define DEFINE_BEFORE(name, preparation)                            \
	void *before_##name(const struct hook_registers *registers) \
	{                                                           \
		release_slot(slot_by_rule(SLOT_ON_TOP, registers)); \
		change_missed_files();                              \
		preparation;                                        \
		return REAL(name);                                  \
	}

DEFINE_BEFORE(dlopen, prepare_for_mode((int)hook_second_argument(registers)))
DEFINE_BEFORE(dlmopen, prepare_for_namespace((Lmid_t)hook_first_argument(registers),
					     (int)hook_third_argument(registers)))
DEFINE_BEFORE(dlsym, )
DEFINE_BEFORE(dlvsym, )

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
		if (!edge_of_thunk((uintptr_t)frames[i]) && !trampolines_at((uintptr_t)frames[i]))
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
