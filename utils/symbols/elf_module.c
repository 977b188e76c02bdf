#include "utils/symbols/elf_module.h"

#include "arch/x86_64/linkage.h"
#include "utils/symbols/callers.h"
#include "utils/symbols/debug_file.h"
#include "utils/symbols/debug_info.h"
#include "utils/symbols/dwarf.h"
#include "utils/symbols/eh_frame.h"
#include "utils/symbols/imports.h"
#include "utils/symbols/symbol_table.h"

enum part {
	PART_DYNAMIC,
	PART_DEBUG_FILE,
	PART_SYMBOLS,
	PART_IMPORTS,
	PART_CALLERS,
	PART_DEBUG_INFO,
	PART_COUNT
};

struct elf_module {
	struct elf_file *file;
	bool was_read[PART_COUNT];
	struct dynamic dynamic;
	struct elf_file *debug_file;
	struct symbol_table symbols;
	struct imports imports;
	struct callers callers;
	struct debug_info *debug_info;
	const uint64_t *period; /* see elf_module_check_once_in */
	uint64_t checked_period;
	bool has_lost_debug_info;
};

static struct elf_module *module_of(struct elf_file *file)
{
	struct elf_module *module = xcalloc(1, sizeof(*module));

	module->file = file;
	return module;
}

struct error *elf_module_create(int fd, const char *path, struct elf_module **module)
{
	struct elf_file *file = NULL;
	struct error *error = elf_file_create(fd, path, &file);

	close(fd);
	if (!error)
		*module = module_of(file);
	return error;
}

struct elf_module *elf_module_try_open(const char *path)
{
	struct elf_file *file = elf_file_try_open(path);

	return file ? module_of(file) : NULL;
}

void elf_module_destroy(struct elf_module *module)
{
	if (!module)
		return;
#ifdef HAVE_LIBDW
	debug_info_destroy(module->debug_info);
#endif
	vector_deinit(&module->imports.functions);
	vector_deinit(&module->imports.hooks);
	callers_deinit(&module->callers);
	symbol_table_deinit(&module->symbols);
	dynamic_deinit(&module->dynamic);
	elf_file_destroy(module->debug_file);
	elf_file_destroy(module->file);
	free(module);
}

void elf_module_check_once_in(struct elf_module *module, const uint64_t *period)
{
	module->period = period;
}

/* Looks whether the files have been overwritten, which then shows in each. */
static void check_files(struct elf_module *module)
{
	if (module->period && module->checked_period == *module->period)
		return;
	module->checked_period = module->period ? *module->period : 0;
	elf_file_is_intact(module->file);
#ifdef HAVE_LIBDW
	module->has_lost_debug_info =
		module->debug_info && !debug_info_is_intact(module->debug_info);
#endif
}

static bool is_intact(struct elf_module *module)
{
	check_files(module);
	return !module->file->overwritten;
}

/* True once for each part. That of an overwritten file stays empty. */
static bool should_read(struct elf_module *module, enum part part)
{
	if (module->was_read[part])
		return false;
	module->was_read[part] = true;
	return elf_file_is_intact(module->file);
}

static const struct dynamic *dynamic_of(struct elf_module *module)
{
	if (should_read(module, PART_DYNAMIC))
		dynamic_init(&module->dynamic, module->file);
	return &module->dynamic;
}

/* The file itself if it has the section, else its debug file, or NULL. */
static struct elf_file *file_with(struct elf_module *module, const char *section)
{
	GElf_Shdr header;

	if (elf_file_section(module->file, section, &header))
		return module->file;
	if (should_read(module, PART_DEBUG_FILE))
		module->debug_file = debug_file_find(module->file);
	if (module->debug_file && elf_file_is_intact(module->debug_file) &&
	    elf_file_section(module->debug_file, section, &header))
		return module->debug_file;
	return NULL;
}

const struct elf_file *elf_module_file(struct elf_module *module)
{
	return is_intact(module) ? module->file : NULL;
}

const struct dynamic *elf_module_dynamic(struct elf_module *module)
{
	return dynamic_of(module);
}

const char *elf_module_path(const struct elf_module *module)
{
	return module->file->path;
}

const char *elf_module_build_id(struct elf_module *module)
{
	return module->file->build_id;
}

void elf_module_span(struct elf_module *module, uint64_t *start, uint64_t *end)
{
	*start = UINT64_MAX;
	*end = 0;
	vector_for_each(segment, &module->file->segments) {
		if (segment->p_type != PT_LOAD)
			continue;
		*start = MIN(*start, segment->p_vaddr);
		*end = MAX(*end, segment->p_vaddr + segment->p_memsz);
	}
	*start = MIN(*start, *end);
}

bool elf_module_is_dynamic(struct elf_module *module)
{
	const struct elf_file *file = module->file;

	if (elf_file_segment(file, PT_INTERP))
		return true;
	/* A static PIE has a dynamic segment too, to relocate itself. */
	return file->header.e_type == ET_DYN && elf_file_segment(file, PT_DYNAMIC) &&
	       !(dynamic_tag(dynamic_of(module), DT_FLAGS_1) & DF_1_PIE);
}

bool elf_module_is_native(struct elf_module *module)
{
	const GElf_Ehdr *header = &module->file->header;

	return header->e_machine == ARCH_ELF_MACHINE && header->e_ident[EI_CLASS] == ARCH_ELF_CLASS;
}

bool elf_module_exports(struct elf_module *module, const char *name)
{
	return dynamic_has_symbol(dynamic_of(module), name, true);
}

bool elf_module_refers_to(struct elf_module *module, const char *name)
{
	return dynamic_has_symbol(dynamic_of(module), name, false);
}

const symbol_vector *elf_module_symbols(struct elf_module *module)
{
	if (should_read(module, PART_SYMBOLS))
		symbol_table_init(&module->symbols, module->file, file_with(module, ".symtab"),
				  dynamic_of(module));
	return &module->symbols.symbols;
}

const struct imports *elf_module_imports(struct elf_module *module)
{
	if (should_read(module, PART_IMPORTS) && elf_module_is_native(module))
		imports_find(module->file, dynamic_of(module), &module->imports);
	return &module->imports;
}

const address_vector *elf_module_callers(struct elf_module *module, uint64_t function)
{
	if (should_read(module, PART_CALLERS))
		callers_init(&module->callers, module->file, elf_module_symbols(module));
	return callers_of(&module->callers, function);
}

const uint8_t *elf_module_bytes(struct elf_module *module, uint64_t address, size_t size)
{
	struct bytes bytes = elf_file_bytes_from(module->file, address);

	return is_intact(module) ? bytes_take(&bytes, size) : NULL;
}

void elf_module_try_ranges(struct elf_module *module, try_range_vector *ranges)
{
	if (is_intact(module))
		eh_frame_list_try_ranges(module->file, ranges);
}

#ifdef HAVE_LIBDW

static struct debug_info *debug_info_of(struct elf_module *module)
{
	if (should_read(module, PART_DEBUG_INFO)) {
		struct elf_file *file = file_with(module, ".debug_info");

		if (!file)
			file = file_with(module, ".zdebug_info");
		if (file)
			module->debug_info = debug_info_create(file);
	}
	check_files(module);
	return module->has_lost_debug_info ? NULL : module->debug_info;
}

bool elf_module_function_die(struct elf_module *module, uint64_t address, Dwarf_Die *die)
{
	struct debug_info *info = debug_info_of(module);

	return info && debug_info_function(info, address, die);
}

bool elf_module_locate(struct elf_module *module, uint64_t address,
		       struct source_location *location)
{
	struct debug_info *info = debug_info_of(module);

	if (!info)
		return false;

	const symbol_vector *symbols = elf_module_symbols(module);
	const struct symbol *symbol = symbol_holding(symbols, address);

	if (symbol)
		address = symbols->items[symbol->owner].address;
	return debug_info_locate(info, address, location);
}

void elf_module_lines(struct elf_module *module, uint64_t address, uint64_t size,
		      line_vector *lines)
{
	struct debug_info *info = debug_info_of(module);

	if (info)
		debug_info_lines(info, address, size, lines);
}

#else

void elf_module_lines(struct elf_module *module, uint64_t address, uint64_t size,
		      line_vector *lines)
{
	(void)module;
	(void)address;
	(void)size;
	(void)lines;
}

bool elf_module_locate(struct elf_module *module, uint64_t address,
		       struct source_location *location)
{
	(void)module;
	(void)address;
	(void)location;
	return false;
}

#endif
