#include "utils/record/advice.h"

/* These three return false once every pattern has matched. */
static bool audit_name(struct pattern_audit *audit, const struct functions *functions,
		       struct function_names names)
{
	AUTO_FREE char *name = demangle(names.symbol, functions->settings->demangle);

	names.name = name;
	return pattern_audit_see(audit, &names);
}

static bool audit_symbols(struct pattern_audit *audit, const struct functions *functions,
			  struct elf_module *elf)
{
	const char *module = basename(elf_module_path(elf));

	vector_for_each(symbol, elf_module_symbols(elf)) {
		if (symbol->name && !symbol->is_data &&
		    !audit_name(audit, functions,
				(struct function_names){symbol->name, NULL, module, false}))
			return false;
	}
	return true;
}

static bool audit_imports(struct pattern_audit *audit, const struct functions *functions,
			  struct elf_module *elf)
{
	vector_for_each(import, &elf_module_imports(elf)->functions) {
		const char *module = basename(code_files_provider(functions->files, import));

		if (!audit_name(audit, functions,
				(struct function_names){import->name, NULL, module, true}))
			return false;
	}
	return true;
}

/* Which of the kernel's names will occur is not known beforehand, but scheduling always may. */
static void audit_kernel_names(struct pattern_audit *audit, const struct functions *functions)
{
	const struct function_names scheduling = {
		.symbol = "linux:schedule", .name = "linux:schedule", .module = SCHEDULER_MODULE};

	pattern_audit_see(audit, &scheduling);
	vector_for_each(known, &functions->known) {
		if (known->foreign_module)
			pattern_audit_see(
				audit, &(struct function_names){.symbol = known->name,
								.name = known->name,
								.module = known->foreign_module});
	}
}

static void audit_patterns(const struct filter_rules *rules, const struct functions *functions,
			   string_vector *sentences)
{
	struct pattern_audit *audit = pattern_audit_create(rules);

	vector_for_each(file, &functions->files->all) {
		if (!audit_symbols(audit, functions, (*file)->elf) ||
		    ((*file)->has_planned_patches &&
		     !audit_imports(audit, functions, (*file)->elf)))
			break;
	}
	audit_kernel_names(audit, functions);
	pattern_audit_describe(audit, sentences);
	pattern_audit_destroy(audit);
}

#ifdef HAVE_LIBDW
#define NO_DWARF "has no debug information; build it with -g"
#else
#define NO_DWARF "has types that only an ftr built with libdw can read; install that"
#endif

static void advise_on_types(const struct code_files *files, string_vector *sentences)
{
	vector_for_each(file, &files->all) {
		if ((*file)->needs_dwarf && !(*file)->gave_dwarf)
			vector_push(sentences, xasprintf("values are missing because %s " NO_DWARF
							 ", or name them as in -A FUNC@arg1",
							 basename(elf_module_path((*file)->elf))));
	}
}

void advise_on_rules(const struct filter_rules *rules, const struct sites *sites,
		     string_vector *sentences)
{
	const struct functions *functions = sites->functions;

	/* Then this is only a part of a trace, and the whole is audited. */
	if (!functions->settings->filter->only_values)
		audit_patterns(rules, functions, sentences);
	filter_describe_idle_rules(functions->filter, sentences);
	advise_on_types(functions->files, sentences);
	if (sites->saw_paired_hooks && filter_rules_capture_values(rules))
		vector_push(sentences,
			    xstrdup("with -finstrument-functions only library calls have values; "
				    "build with -pg to see the program's own"));
}
