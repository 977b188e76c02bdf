#include "libmcount/file_changes.h"

#include <link.h>

#include "libmcount/library_calls.h"
#include "libmcount/patches.h"
#include "libmcount/request.h"
#include "libmcount/session.h"
#include "libmcount/task.h"

/* The loader's lock guards these: dl_iterate_phdr holds it, and so keeps files from going away. */
static unsigned long long seen_loads;
static unsigned long long seen_unloads;
static bool has_changed_program;

struct visit {
	uintptr_t starting;
	size_t files_seen;
};

/* A thread that is in the middle of a function's first bytes would go on in the middle of a jump.
 */
static void patch_file(struct module *module, bool is_program, uintptr_t starting)
{
	if (!module->has_asked_for_patches)
		module->patches = plan_at(
			ask_recorder(is_program ? REQUEST_PROGRAM_PATCHES : REQUEST_LIBRARY_PATCHES,
				     module->location, 0));
	module->has_asked_for_patches = true;
	if (!module->patches || !needs_patches(module, module->patches))
		return;

	bool is_safe = span_holds(module->code, starting) || task_is_alone();
	uint32_t missing =
		is_safe ? apply_patches(module, module->patches) : module->patches->patch_count;

	/* Another thread may be about to start the file, and then the loss is taken back. */
	ADD(session->losses[LOST_PATCHES], (int64_t)missing - module->missing_patches);
	module->missing_patches = missing;
}

static void change_file(uintptr_t address, uintptr_t starting)
{
	struct module *module = module_holding(address);
	uintptr_t dynamic = module ? module->file.dynamic : address;
	bool is_program = dynamic == loaded_program().dynamic;

	if (dynamic == (uintptr_t)_DYNAMIC)
		return;
	if (is_program ? !has_changed_program : module && settings.nests_library_calls)
		hook_library_calls(module);
	has_changed_program |= is_program;
	if (module && (is_program ? settings.patches_program : settings.patches_libraries))
		patch_file(module, is_program, starting);
}

static uintptr_t dynamic_section_of(const struct dl_phdr_info *file)
{
	for (int i = 0; i < file->dlpi_phnum; i++) {
		if (file->dlpi_phdr[i].p_type == PT_DYNAMIC)
			return file->dlpi_addr + file->dlpi_phdr[i].p_vaddr;
	}
	return 0;
}

/* False if no file has come since the last visit. */
static bool take_news(const struct dl_phdr_info *counts)
{
	bool has_loads = counts->dlpi_adds != seen_loads;

	if (counts->dlpi_subs != seen_unloads)
		modules_drop_unloaded();
	seen_unloads = counts->dlpi_subs;
	seen_loads = counts->dlpi_adds;
	return has_loads;
}

static int visit_file(struct dl_phdr_info *file, size_t size, void *context)
{
	struct visit *visit = context;
	uintptr_t dynamic = dynamic_section_of(file);

	(void)size;
	if (visit->files_seen++ == 0 && !take_news(file)) {
		if (visit->starting)
			change_file(visit->starting, visit->starting);
		return 1;
	}
	if (dynamic && dynamic != (uintptr_t)_DYNAMIC)
		change_file(dynamic, visit->starting);
	return 0;
}

void change_new_files(uintptr_t starting)
{
	struct visit visit = {starting, 0};

	if (!is_recording())
		return;
	if (settings.nests_library_calls || settings.patches_libraries)
		REAL(dl_iterate_phdr)(visit_file, &visit);
	else if (!LOAD(has_changed_program))
		change_file(loaded_program().dynamic, 0);
}

void change_missed_files(void)
{
	if (LOAD(has_changed_program))
		change_new_files(0);
}

/* The C library's start-up code in each file calls this before the file's constructors. */
EXPORTED void __gmon_start__(void)
{
	if (is_recording() && (settings.nests_library_calls || settings.patches_program ||
			       settings.patches_libraries))
		change_new_files((uintptr_t)__builtin_return_address(0));
}
