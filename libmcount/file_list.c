#include "libmcount/file_list.h"

#include "libmcount/patches.h"
#include "libmcount/strings.h"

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

static int list_stubs_too(file_visit_fn *visit, void *context)
{
	int result = REAL(dl_iterate_phdr)(visit, context);

	for (const struct module *module = next_module(NULL); module && !result;
	     module = next_module(module)) {
		struct span stubs = module->stubs;

		if (!stubs.start)
			continue;

		const ElfW(Phdr) segments[] = {
			{.p_type = PT_LOAD,
			 .p_flags = PF_R | PF_X,
			 .p_memsz = page_end(stubs.end) + PAGE_BYTES - stubs.start},
			{.p_type = PT_GNU_EH_FRAME,
			 .p_vaddr = (uintptr_t)stub_notes(module)->unwind.index - stubs.start,
			 .p_memsz = sizeof(stub_notes(module)->unwind.index)},
		};
		struct dl_phdr_info file = {.dlpi_addr = stubs.start,
					    .dlpi_name = runtime_path(),
					    .dlpi_phdr = segments,
					    .dlpi_phnum = ARRAY_SIZE(segments)};

		result = visit(&file, offsetof(struct dl_phdr_info, dlpi_adds), context);
	}
	return result;
}

file_lister_fn *file_lister_for(uintptr_t caller)
{
	const struct module *module = module_with_code(caller);
	const char *path = (const char *)(module ? module->file : loaded_file_near(caller)).name;

	if (path && find_string(path, "asan"))
		return list_other_files;
	if (path && (find_string(path, "/libunwind") || find_string(path, "/libgcc_s.")))
		return list_stubs_too;
	return REAL(dl_iterate_phdr);
}
