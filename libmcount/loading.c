#include "libmcount/loading.h"

#include <dlfcn.h>
#include <link.h>

#include "arch/x86_64/runtime/code_shape.h"
#include "libmcount/callers.h"
#include "libmcount/paired.h"
#include "libmcount/patches.h"
#include "libmcount/pauses.h"
#include "libmcount/pointer_calls.h"
#include "libmcount/request.h"
#include "libmcount/session.h"
#include "libmcount/task.h"

/* The most that a jump and an `endbr64` before it take. */
#define HOOKED_BYTES 16

INTERNAL void loader_hook(void);

enum loader_link {
	LOADER_UNTRIED,
	LOADER_HOOKED,
	LOADER_UNHOOKED, /* a debugger has its breakpoint there, or code cannot be changed */
};

/* The loader's lock guards these. */
static enum loader_link loader_link;
static uint32_t scans;
static uint32_t left_out;

struct scan {
	uintptr_t starting; /* in the file whose constructors are about to run, or 0 */
	bool is_early;      /* no new file has started to run */
	bool has_news;
	uint32_t left_out; /* files for which the table of modules has no room */
	struct module *previous;
};

static bool has_compiled_hooks(const struct loaded_file *file)
{
	return file_imports(file, "mcount") || file_imports(file, "_mcount") ||
	       file_imports(file, "__fentry__") || file_imports(file, "__cyg_profile_func_enter");
}

static bool wants_patches(const struct loaded_file *library)
{
	return settings.patches_libraries || has_compiled_hooks(library);
}

static void prepare(struct module *module, const struct scan *scan)
{
	bool is_program = module->file.dynamic == loaded_program().dynamic;

	module->is_prepared = true;
	if (module->file.dynamic == (uintptr_t)_DYNAMIC ||
	    !(is_program || wants_patches(&module->file)))
		return;

	const struct file_plan *file =
		module_ask(module, is_program ? REQUEST_PROGRAM : REQUEST_LIBRARY);
	const struct patch_plan *plan = file ? plan_at(file->patches) : NULL;

	if (is_program && !file)
		count_loss(LOST_LIBRARY_CALLS);
	scrubs_stack |= file && file->seeks_leaks;
	if (!plan)
		return;
	/* A thread that is among the bytes of an edit would go on in the middle of a jump. */
	if (scan->is_early || module_holds(module, scan->starting) || task_is_alone())
		ADD(session->losses[LOST_PATCHES], apply_patches(module, plan));
	else
		count_loss(LOST_LIBRARIES);
}

static void see_file(const struct loaded_file *file, void *context)
{
	struct scan *scan = context;
	struct module *module = module_of_file(file, scan->previous);

	if (!module) {
		scan->left_out += wants_patches(file);
		return;
	}
	scan->previous = module;
	module->last_seen = scans;
}

static void scan_files(struct scan *scan)
{
	scans++;
	for_each_loaded_file(see_file, scan);
	if (scan->left_out > left_out)
		ADD(session->losses[LOST_LIBRARIES], scan->left_out - left_out);
	left_out = scan->left_out;
	for_each_module(module)
	{
		if (module->last_seen == scans)
			continue;
		scan->has_news = true;
		remove_stubs(module);
		module_drop(module);
	}
	for_each_module(module)
	{
		if (module->is_prepared)
			continue;
		scan->has_news = true;
		prepare(module, scan);
	}
	/* These remember addresses, which may now be another file's. */
	if (scan->has_news && scans > 1) {
		forget_foreign_returns();
		forget_paired_sites();
		forget_pointers();
	}
}

void hook_loader(void)
{
	if (!is_recording() || is_locked_out() || !are_loaded_files_consistent())
		return;

	PAUSE;
	WITHOUT_SIGNALS;

	scan_files(&(struct scan){.is_early = true});
}

static bool hook_breakpoint(void)
{
	uintptr_t address = loader_breakpoint();
	struct span code = {address, address + HOOKED_BYTES};

	if (!address || !can_hook_empty_function(address, (uintptr_t)loader_hook) ||
	    !open_code(code))
		return false;
	write_jump(address, (uintptr_t)loader_hook);
	close_code(code);
	tell_patch_news(NEWS_HOOKED, NULL, address, (uintptr_t)loader_hook);
	return true;
}

static void start_following(uintptr_t starting)
{
	WITHOUT_SIGNALS;

	scrubs_stack = first_definition("__lsan_do_leak_check") != NULL;

	/* An emulator has threads of its own, which task_is_alone would take for the program's. */
	const char *is_single = next_definition("__libc_single_threaded");

	scan_files(&(struct scan){.starting = starting, .is_early = is_single && *is_single});
	loader_link = hook_breakpoint() ? LOADER_HOOKED : LOADER_UNHOOKED;
	update_fast_path();
}

void follow_loader(void)
{
	if (loader_link == LOADER_UNTRIED)
		start_following(0);
}

/* dl_iterate_phdr holds the lock that keeps files from coming and going. */
static int scan_under_lock(struct dl_phdr_info *file, size_t size, void *scan)
{
	WITHOUT_SIGNALS;

	(void)file;
	(void)size;
	scan_files(scan);
	return 1;
}

static void scan_unless_hooked(uintptr_t starting)
{
	if (loader_link != LOADER_UNHOOKED || !is_recording() || is_locked_out())
		return;

	PAUSE;

	REAL(dl_iterate_phdr)(scan_under_lock, &(struct scan){.starting = starting});
}

/*
 * The start-up code of each file calls this before the file's constructors. That comes before the
 * runtime's own if another library asks to be first, as libpthread did until glibc 2.34.
 */
EXPORTED void __gmon_start__(void)
{
	uintptr_t starting = (uintptr_t)__builtin_return_address(0);

	if (loader_link == LOADER_UNTRIED && is_recording())
		start_following(starting);
	else
		scan_unless_hooked(starting);
}

EXPORTED int dlclose(void *handle)
{
	int result = REAL(dlclose)(handle);

	scan_unless_hooked(0);
	return result;
}
