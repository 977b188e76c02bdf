#include "utils/patch/code_scan.h"

#include "utils/base/strings.h"
#include "utils/patch/function_parts.h"
#include "utils/symbols/code_pointers.h"
#include "utils/symbols/eh_frame.h"

/* Patches hold 32-bit addresses, and jumps reach no further. */
#define HIGHEST_ADDRESS (UINT64_C(1) << 31)
/* An entry of XRay's table of sleds, in which the function's address comes second. */
#define XRAY_ENTRY_SIZE 32
#define XRAY_VERSION_OFFSET 18

struct sweep {
	struct code_scan *scan;
	const struct elf_file *file;
	range_vector code;
	struct map references;    /* the data that code takes the address of */
	address_vector tables;    /* those of them that may be jump tables */
	address_vector labels;    /* the instructions whose own functions take their addresses */
	direct_call_vector jumps; /* from one symbol into another */
	bool *is_boundary; /* for each byte of the code: an instruction starts or ends there */

	/* The function that is being read, or the gap between two. */
	struct address_range range;
	struct scanned_function *function;
};

static void widen(struct address_range *span, const range_vector *ranges)
{
	vector_for_each(range, ranges) {
		span->start = MIN(span->start, range->start);
		span->end = MAX(span->end, range->end);
	}
}

static void copy_ranges(const struct sweep *sweep, const range_vector *ranges, uint8_t *bytes)
{
	vector_for_each(range, ranges)
		elf_file_read(sweep->file, range->start, range->end - range->start,
			      bytes + (range->start - sweep->scan->map.code.address));
}

static bool copy_code(struct sweep *sweep)
{
	struct code_map *map = &sweep->scan->map;
	struct address_range span = {UINT64_MAX, 0};

	elf_file_code_ranges(sweep->file, &sweep->scan->plt, &sweep->code);
	widen(&span, &sweep->scan->plt);
	widen(&span, &sweep->code);
	if (span.start >= span.end || span.end > HIGHEST_ADDRESS)
		return false;

	uint8_t *bytes = xcalloc(span.end - span.start, 1);

	map->code = (struct code){bytes, span.end - span.start, span.start};
	map->ways = xcalloc(map->code.size, 1);
	sweep->is_boundary = xcalloc(map->code.size + 1, sizeof(bool));
	return_sites_init(&sweep->scan->returns, map->code.address, map->code.size);
	copy_ranges(sweep, &sweep->scan->plt, bytes);
	copy_ranges(sweep, &sweep->code, bytes);
	return true;
}

static enum link_kind kind_of_hook(const char *name)
{
	if (!strcmp(name, "mcount") || !strcmp(name, "_mcount"))
		return LINK_MCOUNT;
	if (!strcmp(name, "__fentry__"))
		return LINK_FENTRY;
	if (starts_with(name, "__cyg_profile_func_"))
		return strstr(name, "enter") ? LINK_PAIRED_ENTRY : LINK_PAIRED_EXIT;
	return strcmp(name, "__return__") ? LINK_START_UP : LINK_RETURN;
}

static void add_trait_at(struct code_scan *scan, uint64_t address, enum trait trait)
{
	const struct symbol *symbol = symbol_holding(scan->symbols, address);

	if (symbol)
		scanned(scan, symbol)->traits |= trait;
}

static void add_link(struct code_scan *scan, const struct import *import, uint64_t link)
{
	map_set(&scan->links, import->got_address, link);
	if (!import->stub_address)
		return;
	map_set(&scan->links, import->stub_address, link);
	add_trait_at(scan, import->stub_jump, TRAIT_LINKER_STUB);
}

static void find_links(struct code_scan *scan)
{
	vector_for_each(import, &scan->imports->functions)
		add_link(scan, import, LINK_IMPORT + (import - scan->imports->functions.items));
	vector_for_each(hook, &scan->imports->hooks)
		add_link(scan, hook, kind_of_hook(hook->name));
	vector_for_each(symbol, scan->symbols) {
		if (symbol->name && symbol->size == 1 && !strcmp(symbol->name, "__return__"))
			map_set(&scan->links, symbol->address, LINK_RETURN);
	}
}

uint32_t link_of(const struct code_scan *scan, const struct instruction *instruction)
{
	enum flow flow = instruction->form.flow;
	bool is_indirect = flow == FLOW_INDIRECT_CALL || flow == FLOW_INDIRECT_JUMP;
	uint64_t address = is_indirect ? reference_of(instruction) : target_of(instruction);
	const uint64_t *link = address ? map_find(&scan->links, address) : NULL;

	return link ? *link : LINK_NONE;
}

static bool is_in_range(const struct sweep *sweep, uint64_t address)
{
	return address >= sweep->range.start && address < sweep->range.end;
}

static void note_link(struct sweep *sweep, const struct instruction *instruction, uint32_t link)
{
	struct scanned_function *function = sweep->function;

	function->traits |= TRAIT_CALLS_OUT;
	if (link >= LINK_START_UP)
		function->traits |= TRAIT_LEADS_ON;
	if (link >= LINK_IMPORT && !is_call(instruction))
		function->traits |= TRAIT_JUMPS_OUT;
	if (link >= LINK_MCOUNT && link <= LINK_PAIRED_ENTRY)
		function->traits |= TRAIT_HOOKED;
	if ((link == LINK_MCOUNT || link == LINK_FENTRY) && is_call(instruction) &&
	    !function->hook_return) {
		function->hook_return = instruction->end;
		function->hook_link = link;
	}
}

static void note_transfer(struct sweep *sweep, const struct instruction *instruction)
{
	struct code_scan *scan = sweep->scan;
	struct direct_call transfer = {target_of(instruction), sweep->function - scan->functions,
				       goes_on(instruction) ? WAY_BRANCH : WAY_JUMP};

	sweep->function->traits |= TRAIT_LEADS_ON;
	if (!is_call(instruction)) {
		vector_push(&sweep->jumps, transfer);
		return;
	}
	transfer.way = WAY_CALL;
	add_way(&scan->map, transfer.target, WAY_CALL);
	if (ways_to(&scan->map, transfer.target) & WAY_SYMBOL)
		vector_push(&scan->transfers, transfer);
	else if (is_in_range(sweep, transfer.target))
		sweep->function->traits |= TRAIT_UNREADABLE;
	if (range_holding(&scan->plt, transfer.target))
		sweep->function->traits |= TRAIT_CALLS_OUT;
}

static bool is_label(const struct sweep *sweep, uint64_t address)
{
	return is_in_range(sweep, address) && address != sweep->range.start;
}

static void note_address(struct sweep *sweep, uint64_t address)
{
	if (is_label(sweep, address))
		vector_push(&sweep->labels, address);
	else
		add_way(&sweep->scan->map, address, WAY_POINTER);
}

static void note_reference(struct sweep *sweep, const struct instruction *instruction)
{
	uint64_t reference = reference_of(instruction);
	const uint64_t *link = map_find(&sweep->scan->links, reference);

	note_address(sweep, reference);
	if (link && *link >= LINK_MCOUNT && *link <= LINK_PAIRED_ENTRY)
		sweep->function->traits |= TRAIT_HOOKED;
	if (instruction->form.use != USE_ADDRESS) {
		if (is_label(sweep, reference))
			sweep->function->traits |= TRAIT_UNREADABLE;
	} else if (!code_map_holds(&sweep->scan->map, reference) || is_in_range(sweep, reference) ||
		   !(ways_to(&sweep->scan->map, reference) & WAY_SYMBOL)) {
		map_set(&sweep->references, reference, true);
		vector_push(&sweep->tables, reference);
	}
}

static void note_instruction(struct sweep *sweep, const struct instruction *instruction)
{
	enum flow flow = instruction->form.flow;

	if (flow > FLOW_NOP) {
		bool is_inner = !is_call(instruction) && is_in_range(sweep, target_of(instruction));
		uint32_t link = is_inner || flow == FLOW_RETURN ? LINK_NONE
								: link_of(sweep->scan, instruction);

		if (is_call(instruction))
			return_sites_add(&sweep->scan->returns, instruction->end,
					 RETURN_AFTER_CALL);
		if (link) {
			note_link(sweep, instruction, link);
			return;
		}
		if (target_of(instruction) && !is_inner)
			note_transfer(sweep, instruction);
		if (flow == FLOW_INDIRECT_JUMP && !reference_of(instruction))
			sweep->function->traits |= TRAIT_JUMPS_INDIRECTLY;
		if (flow == FLOW_INDIRECT_CALL || flow == FLOW_INDIRECT_JUMP ||
		    is_syscall(instruction))
			sweep->function->traits |= TRAIT_MAY_CALL_OUT;
	} else if (sweep->file->header.e_type == ET_EXEC) {
		if (instruction->immediate)
			note_address(sweep, instruction->immediate);
		if (is_label(sweep, addend_of(instruction)))
			sweep->function->traits |= TRAIT_HIDES_LABELS;
	}
	if (reference_of(instruction))
		note_reference(sweep, instruction);
}

/* Past an instruction that is not known it goes on at the next byte, and soon finds its step. */
static void read_function(struct sweep *sweep, uint64_t start, uint64_t end, size_t index)
{
	struct code_scan *scan = sweep->scan;
	struct instruction instruction;

	sweep->range = (struct address_range){start, end};
	sweep->function = &scan->functions[index];
	while (start < end) {
		if (!code_map_read(&scan->map, start, &instruction)) {
			sweep->function->traits |= TRAIT_UNREADABLE;
			start++;
			continue;
		}
		note_instruction(sweep, &instruction);
		sweep->is_boundary[start - scan->map.code.address] = true;
		sweep->is_boundary[instruction.end - scan->map.code.address] = true;
		if (index == scan->symbols->count && instruction.form.flow > FLOW_NOP &&
		    link_of(scan, &instruction))
			vector_push(&scan->loose_links, start);
		start = instruction.end;
	}
	sweep->function->traits |= start > end ? TRAIT_UNREADABLE : 0;
}

static void read_range(struct sweep *sweep, const struct address_range *range)
{
	const symbol_vector *symbols = sweep->scan->symbols;
	uint64_t done = range->start;

	vector_for_each(symbol, symbols) {
		if (symbol->address < range->start || symbol->address >= range->end)
			continue;
		read_function(sweep, done, symbol->address, symbols->count);
		done = symbol->address + symbol->size;
		if (symbol->is_data)
			continue;
		read_function(sweep, symbol->address, done, symbol - symbols->items);
		scanned(sweep->scan, symbol)->traits |= TRAIT_CODE;
	}
	read_function(sweep, done, range->end, symbols->count);
}

/*
 * Nothing states a table's size. It goes on while it leads into code. An address that the code
 * takes is most often the next datum, but may be an array's less an offset, so from there on each
 * entry must lead to an instruction.
 */
static void read_jump_table(struct sweep *sweep, uint64_t table)
{
	const struct data_reader data = elf_file_data_reader(sweep->file);
	struct code_map *map = &sweep->scan->map;
	/* In the large code model entries are twice as long, and their upper halves are signs. */
	size_t stride = jump_table_target(&data, table, 1) == table - 1 ? 2 : 1;

	bool may_have_ended = false;

	for (size_t i = 0;; i += stride) {
		uint64_t target = jump_table_target(&data, table, i);

		may_have_ended |=
			i && map_find(&sweep->references, table + i * JUMP_TABLE_ENTRY_SIZE);
		if (!code_map_holds(map, target) ||
		    (may_have_ended && !sweep->is_boundary[target - map->code.address]))
			return;
		/* clang sends impossible cases to the very end, where the next function may start.
		 */
		add_way(map, target, ways_to(map, target) & WAY_SYMBOL ? WAY_POINTER : WAY_INNER);
	}
}

static void note_unwind_entry(struct code_scan *scan, const struct unwind_entry *entry)
{
	const symbol_vector *symbols = scan->symbols;
	const struct symbol *symbol =
		symbol_holding(symbols, entry->start) ?: symbol_holding(symbols, entry->end - 1);

	for (; symbol && symbol <= vector_last(symbols) && symbol->address < entry->end; symbol++) {
		bool is_called = symbol->address == entry->start && entry->starts_as_called;

		if (symbol->address >= entry->start)
			scanned(scan, symbol)->traits |=
				is_called ? TRAIT_STARTS_AS_CALLED : TRAIT_STARTS_OTHERWISE;
	}
}

static void read_unwind_table(struct sweep *sweep)
{
	unwind_vector entries = {0};
	try_range_vector ranges = {0};

	eh_frame_list(sweep->file, &entries);
	vector_for_each(entry, &entries)
		note_unwind_entry(sweep->scan, entry);
	eh_frame_list_try_ranges(sweep->file, &ranges);
	vector_for_each(range, &ranges)
		add_way(&sweep->scan->map, range->landing_pad, WAY_LANDING);
	vector_deinit(&ranges);
	vector_deinit(&entries);
}

static void read_sleds(struct sweep *sweep)
{
	GElf_Shdr header;
	uint8_t entry[XRAY_ENTRY_SIZE];

	if (!elf_file_section(sweep->file, "xray_instr_map", &header))
		return;
	for (uint64_t at = header.sh_addr; at - header.sh_addr < header.sh_size &&
					   elf_file_read(sweep->file, at, sizeof(entry), entry);
	     at += sizeof(entry)) {
		uint64_t function;

		memcpy(&function, entry + sizeof(function), sizeof(function));
		/* From version 2 on, it counts from its own place. */
		function += entry[XRAY_VERSION_OFFSET] >= 2 ? at + sizeof(function) : 0;
		add_trait_at(sweep->scan, function, TRAIT_SLEDS);
	}
}

static void read_pointers(struct sweep *sweep, const struct dynamic *dynamic)
{
	struct code_map *map = &sweep->scan->map;
	struct address_range span = {map->code.address, map->code.address + map->code.size};
	address_vector pointers = {0};

	list_code_pointers(sweep->file, dynamic, span, &pointers);
	vector_for_each(pointer, &pointers)
		add_way(map, *pointer, WAY_POINTER);
	/* One that no table holds may be where distances count from, as in `&&b - &&a`. */
	vector_for_each(label, &sweep->labels) {
		if (!(ways_to(map, *label) & WAY_POINTER))
			add_trait_at(sweep->scan, *label, TRAIT_HIDES_LABELS);
	}
	vector_for_each(label, &sweep->labels)
		add_way(map, *label, WAY_POINTER);
	vector_deinit(&pointers);
}

static void read_file(struct sweep *sweep, const struct dynamic *dynamic)
{
	struct code_scan *scan = sweep->scan;

	vector_for_each(symbol, scan->symbols)
		add_way(&scan->map, symbol->address, WAY_SYMBOL);
	read_unwind_table(sweep);
	read_sleds(sweep);
	find_links(scan);
	vector_for_each(range, &sweep->code)
		read_range(sweep, range);
	vector_for_each(table, &sweep->tables)
		read_jump_table(sweep, *table);
	read_pointers(sweep, dynamic);
	join_function_parts(scan, &sweep->jumps);
}

bool code_scan_init(struct code_scan *scan, struct elf_module *module)
{
	*scan = (struct code_scan){
		.map.reader = instruction_reader_create(),
		.symbols = elf_module_symbols(module),
		.imports = elf_module_imports(module),
	};

	struct sweep sweep = {.scan = scan, .file = elf_module_file(module)};
	bool has_code = scan->map.reader && sweep.file && copy_code(&sweep);

	scan->functions = xcalloc(scan->symbols->count + 1, sizeof(*scan->functions));
	if (has_code)
		read_file(&sweep, elf_module_dynamic(module));
	vector_deinit(&sweep.code);
	vector_deinit(&sweep.tables);
	vector_deinit(&sweep.labels);
	vector_deinit(&sweep.jumps);
	free(sweep.is_boundary);
	map_deinit(&sweep.references);
	return has_code;
}

void code_scan_deinit(struct code_scan *scan)
{
	instruction_reader_destroy(scan->map.reader);
	free((void *)scan->map.code.bytes);
	free(scan->map.ways);
	free(scan->functions);
	return_sites_deinit(&scan->returns);
	map_deinit(&scan->links);
	vector_deinit(&scan->plt);
	vector_deinit(&scan->transfers);
	vector_deinit(&scan->loose_links);
}
