#include "utils/symbols/imports.h"

#include "arch/x86_64/code_flow.h"
#include "arch/x86_64/linkage.h"
#include "utils/symbols/hook_names.h"

#define UNLISTED UINT32_MAX

/* A GOT entry that the loader fills with the address of another module's function. */
struct slot {
	uint64_t address;
	uint32_t symbol;
	uint32_t import;
	bool only_for_stub;
	bool address_taken;
};

struct scan {
	const struct elf_file *file;
	const struct dynamic *dynamic;
	const symbol_vector *symbols;
	struct imports *imports;
	VECTOR(struct slot) slots;
	struct map slot_by_address;
	struct address_range got; /* spans the slots */
	bool code_may_use_slots;

	struct code_flow *flow; /* NULL without a disassembler */
	const struct symbol *flow_function;
};

static const char *symbol_name(const struct dynamic *dynamic, size_t index)
{
	return string_table_at(&dynamic->strings, dynamic->symbols.items[index].st_name);
}

static bool is_imported_function(const struct dynamic *dynamic, size_t index)
{
	if (index >= dynamic->symbols.count)
		return false;

	const GElf_Sym *symbol = &dynamic->symbols.items[index];
	const char *name = symbol_name(dynamic, index);
	int type = GELF_ST_TYPE(symbol->st_info);

	return symbol->st_shndx == SHN_UNDEF &&
	       (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE) && *name &&
	       !is_runtime_hook(name);
}

static void add_slot(struct scan *scan, const GElf_Rela *relocation)
{
	uint32_t type = GELF_R_TYPE(relocation->r_info);
	struct slot slot = {
		.address = relocation->r_offset,
		.symbol = GELF_R_SYM(relocation->r_info),
		.import = UNLISTED,
		.only_for_stub = type == ARCH_RELOCATION_JUMP_SLOT,
	};

	if ((!slot.only_for_stub && type != ARCH_RELOCATION_GLOB_DAT) ||
	    !is_imported_function(scan->dynamic, slot.symbol))
		return;
	scan->got.start = MIN(scan->got.start, slot.address);
	scan->got.end = MAX(scan->got.end, slot.address + sizeof(uint64_t));
	scan->code_may_use_slots |= !slot.only_for_stub;
	map_set(&scan->slot_by_address, slot.address, scan->slots.count);
	vector_push(&scan->slots, slot);
}

static struct import *add_use(struct scan *scan, struct slot *slot, uint64_t end_address)
{
	struct imports *imports = scan->imports;

	if (slot->import == UNLISTED) {
		slot->import = imports->functions.count;
		*vector_add(&imports->functions) = (struct import){
			.name = symbol_name(scan->dynamic, slot->symbol),
			.library = dynamic_symbol_library(scan->dynamic, scan->file, slot->symbol),
			.got_address = slot->address,
		};
	}
	vector_push(&imports->uses, ((struct import_use){end_address, slot->import}));
	return &imports->functions.items[slot->import];
}

static void note_address_taken(struct scan *scan, struct slot *slot)
{
	if (!slot->address_taken)
		vector_push(&scan->imports->address_taken,
			    symbol_name(scan->dynamic, slot->symbol));
	slot->address_taken = true;
}

/* Whether bytes that look like a use are one. */
static bool is_real_use(struct scan *scan, const struct code *code,
			const struct got_reference *reference)
{
	const struct symbol *function = symbol_holding(scan->symbols, reference->end - 1);

	if (function && function->is_data)
		return false;
	if (!function || !scan->flow)
		return reference->kind != GOT_LOAD;
	if (function != scan->flow_function) {
		scan->flow_function = function;
		code_flow_set_function(scan->flow, code, function->address,
				       function->address + function->size);
	}
	if (reference->kind == GOT_LOAD)
		return code_flow_only_calls_loaded(scan->flow, reference->start, reference->end);
	return code_flow_may_be_instruction(scan->flow, reference->start, reference->end);
}

static void scan_range(struct scan *scan, const struct address_range *range, bool holds_stubs)
{
	struct code code = elf_file_code(scan->file, range->start, range->end - range->start);
	struct got_reference reference;

	for (size_t offset = 0;
	     next_got_reference(&code, scan->got.start, scan->got.end, &offset, &reference);) {
		const uint64_t *index = map_find(&scan->slot_by_address, reference.target);

		if (!index)
			continue;

		struct slot *slot = &scan->slots.items[*index];

		if (reference.kind == GOT_JUMP && (holds_stubs || slot->only_for_stub))
			add_use(scan, slot, reference.end)->stub_address =
				stub_start(&code, &reference);
		else if (!holds_stubs && is_real_use(scan, &code, &reference))
			add_use(scan, slot, reference.end);
		else if (reference.kind == GOT_LOAD)
			note_address_taken(scan, slot);
	}
}

static int compare_uses(const void *left, const void *right)
{
	const struct import_use *a = left;
	const struct import_use *b = right;

	return COMPARE(a->end_address, b->end_address);
}

/* Sections of a damaged file may overlap, and no instruction may be rewritten twice. */
static void sort_uses(struct imports *imports)
{
	struct import_use *uses = imports->uses.items;
	size_t kept = 1;

	if (!imports->uses.count)
		return;
	vector_sort(&imports->uses, compare_uses);
	for (size_t i = 1; i < imports->uses.count; i++) {
		if (uses[i].end_address != uses[kept - 1].end_address)
			uses[kept++] = uses[i];
	}
	imports->uses.count = kept;
}

static void scan_file(struct scan *scan)
{
	range_vector stubs = {0};
	range_vector code = {0};

	elf_file_code_ranges(scan->file, &stubs, &code);
	vector_for_each(range, &stubs)
		scan_range(scan, range, true);
	if (scan->code_may_use_slots || !stubs.count) {
		scan->flow = code_flow_create(elf_file_data_reader(scan->file));
		vector_for_each(range, &code)
			scan_range(scan, range, false);
		code_flow_destroy(scan->flow);
	}
	vector_deinit(&stubs);
	vector_deinit(&code);
}

void imports_find(const struct elf_file *file, const struct dynamic *dynamic,
		  const symbol_vector *symbols, struct imports *imports)
{
	struct scan scan = {
		.file = file,
		.dynamic = dynamic,
		.symbols = symbols,
		.imports = imports,
		.got = {.start = UINT64_MAX},
	};
	relocation_vector relocations = dynamic_relocations(dynamic, file);

	vector_for_each(relocation, &relocations)
		add_slot(&scan, relocation);
	vector_deinit(&relocations);
	if (scan.slots.count)
		scan_file(&scan);
	sort_uses(imports);
	vector_deinit(&scan.slots);
	map_deinit(&scan.slot_by_address);
}
