#include "utils/symbols/imports.h"

#include "arch/x86_64/linkage.h"
#include "utils/symbols/hook_names.h"

static void add_import(const struct elf_file *file, const struct dynamic *dynamic,
		       const GElf_Rela *relocation, struct imports *imports)
{
	uint32_t kind = GELF_R_TYPE(relocation->r_info);
	size_t index = GELF_R_SYM(relocation->r_info);

	if ((kind != ARCH_RELOCATION_JUMP_SLOT && kind != ARCH_RELOCATION_GLOB_DAT) ||
	    index >= dynamic->symbols.count)
		return;

	const GElf_Sym *symbol = &dynamic->symbols.items[index];
	const char *name = string_table_at(&dynamic->strings, symbol->st_name);
	int type = GELF_ST_TYPE(symbol->st_info);

	if (symbol->st_shndx != SHN_UNDEF || !*name ||
	    (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE))
		return;

	import_vector *list = is_runtime_hook(name) ? &imports->hooks : &imports->functions;

	*vector_add(list) = (struct import){
		.name = name,
		.library = dynamic_symbol_library(dynamic, file, index),
		.name_offset = symbol->st_name,
		.got_address = relocation->r_offset,
	};
}

static int compare_got_entries(const void *left, const void *right)
{
	const struct import *a = left;
	const struct import *b = right;

	return COMPARE(a->got_address, b->got_address);
}

struct import *import_with_got_entry(const import_vector *list, uint64_t address)
{
	const struct import key = {.got_address = address};

	return list->count
		       ? bsearch(&key, list->items, list->count, sizeof(key), compare_got_entries)
		       : NULL;
}

static void find_stubs(const struct elf_file *file, const struct address_range *range,
		       const struct address_range *entries, struct imports *imports)
{
	struct code code = elf_file_code(file, range->start, range->end - range->start);
	struct got_reference jump;

	for (size_t offset = 0;
	     next_got_jump(&code, entries->start, entries->end, &offset, &jump);) {
		struct import *import =
			import_with_got_entry(&imports->functions, jump.target)
				?: import_with_got_entry(&imports->hooks, jump.target);

		if (!import)
			continue;
		import->stub_address = stub_start(&code, &jump);
		import->stub_jump = jump.start;
		import->stub_number = stub_number(&code, &jump);
	}
}

void imports_find(const struct elf_file *file, const struct dynamic *dynamic,
		  struct imports *imports)
{
	relocation_vector relocations = dynamic_relocations(dynamic, file);
	struct address_range for_stubs = {UINT64_MAX, 0};
	range_vector stubs = {0};
	range_vector code = {0};

	vector_for_each(relocation, &relocations) {
		add_import(file, dynamic, relocation, imports);
		if (GELF_R_TYPE(relocation->r_info) == ARCH_RELOCATION_JUMP_SLOT)
			for_stubs = (struct address_range){
				MIN(for_stubs.start, relocation->r_offset),
				MAX(for_stubs.end, relocation->r_offset + 1)};
	}
	vector_sort(&imports->functions, compare_got_entries);
	vector_sort(&imports->hooks, compare_got_entries);
	elf_file_code_ranges(file, &stubs, &code);
	vector_for_each(range, &stubs)
		find_stubs(file, range, &(struct address_range){0, UINT64_MAX}, imports);
	/* Without section headers, stubs are told from other code by the entries that they use. */
	for (size_t i = 0; !stubs.count && i < code.count; i++)
		find_stubs(file, &code.items[i], &for_stubs, imports);
	vector_deinit(&relocations);
	vector_deinit(&stubs);
	vector_deinit(&code);
}
