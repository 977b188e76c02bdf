#include "libmcount/file_list.h"

#include "libmcount/layout.h"
#include "libmcount/loader.h"
#include "libmcount/session.h"
#include "libmcount/strings.h"

#define THUNK_SIZE ((uintptr_t)1 << THUNK_SHIFT)

extern INTERNAL const char return_thunks[];
extern INTERNAL const char libunwind_table[];

/* An unwinder asks for each frame, and naming a caller's file takes system calls. */
static uintptr_t last_libunwind_caller;
static uintptr_t last_other_caller;

struct file_visitor {
	file_visit_fn *visit;
	void *context;
};

static int visit_unless_runtime(struct dl_phdr_info *file, size_t size, void *context)
{
	const struct file_visitor *visitor = context;

	return file->dlpi_name == runtime_path() ? 0 : visitor->visit(file, size, visitor->context);
}

/* ASan refuses to start if it finds a library before its own. */
static int list_other_files(file_visit_fn *visit, void *context)
{
	return REAL(dl_iterate_phdr)(visit_unless_runtime, &(struct file_visitor){visit, context});
}

/* As a file of their own: see libunwind_table.S. */
static int list_thunks_first(file_visit_fn *visit, void *context)
{
	const ElfW(Phdr) segments[] = {
		{.p_type = PT_LOAD,
		 .p_flags = PF_R | PF_X,
		 .p_vaddr = (uintptr_t)return_thunks - THUNK_SIZE,
		 .p_memsz = (ALL_EDGES + 1) * THUNK_SIZE},
		{.p_type = PT_GNU_EH_FRAME, .p_vaddr = (uintptr_t)libunwind_table},
	};
	struct dl_phdr_info thunks = {
		.dlpi_name = runtime_path(),
		.dlpi_phdr = segments,
		.dlpi_phnum = ARRAY_SIZE(segments),
	};

	return visit(&thunks, offsetof(struct dl_phdr_info, dlpi_adds), context)
		       ?: REAL(dl_iterate_phdr)(visit, context);
}

static bool is_in_file_named(uintptr_t address, const char *part)
{
	const char *name = (const char *)loaded_file_near(address).name;

	return name && find_string(name, part);
}

static bool is_in_libunwind(uintptr_t caller)
{
	if (caller == LOAD(last_libunwind_caller))
		return true;
	if (caller == LOAD(last_other_caller))
		return false;

	bool is_in = is_in_file_named(caller, NONGNU_LIBUNWIND);

	STORE(*(is_in ? &last_libunwind_caller : &last_other_caller), caller);
	return is_in;
}

file_lister_fn *file_lister_for(uintptr_t caller)
{
	if (!process.has_started && is_in_file_named(caller, "asan"))
		return list_other_files;
	return is_in_libunwind(caller) ? list_thunks_first : REAL(dl_iterate_phdr);
}
