#include "utils/patch/census.h"

#include "utils/symbols/code_pointers.h"
#include "utils/symbols/eh_frame.h"

/* Patches hold 32-bit addresses, and jumps reach no further. */
#define HIGHEST_ADDRESS (UINT64_C(1) << 31)

struct sweep {
	struct census *census;
	const struct elf_file *file;
	range_vector stubs;
	range_vector code;
	address_vector hooks;  /* the GOT entries and PLT stubs of the compiler's hooks */
	struct map references; /* the data that code takes the address of */
	address_vector tables; /* those of them that may be jump tables */

	/* The function that is being read, or the gap between two. */
	struct address_range function;
	uint8_t traits;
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
			      bytes + (range->start - sweep->census->map.code.address));
}

static bool copy_code(struct sweep *sweep)
{
	struct code_map *map = &sweep->census->map;
	struct address_range span = {UINT64_MAX, 0};

	elf_file_code_ranges(sweep->file, &sweep->stubs, &sweep->code);
	widen(&span, &sweep->stubs);
	widen(&span, &sweep->code);
	if (span.start >= span.end || span.end > HIGHEST_ADDRESS)
		return false;

	uint8_t *bytes = xcalloc(span.end - span.start, 1);

	map->code = (struct code){bytes, span.end - span.start, span.start};
	map->ways = xcalloc(map->code.size, 1);
	copy_ranges(sweep, &sweep->stubs, bytes);
	copy_ranges(sweep, &sweep->code, bytes);
	return true;
}

static bool is_hook(const struct sweep *sweep, uint64_t address)
{
	vector_for_each(hook, &sweep->hooks) {
		if (*hook == address)
			return true;
	}
	return false;
}

static void find_hooks(struct sweep *sweep, const struct dynamic *dynamic)
{
	list_entry_hook_slots(sweep->file, dynamic, &sweep->hooks);
	vector_for_each(range, &sweep->stubs) {
		struct code code = code_slice(&sweep->census->map.code, range->start, range->end);
		struct got_reference jump;

		for (size_t offset = 0; next_got_reference(&code, 0, UINT64_MAX, &offset, &jump);) {
			if (is_hook(sweep, jump.target))
				vector_push(&sweep->hooks, stub_start(&code, &jump));
		}
	}
}

static bool is_in_function(const struct sweep *sweep, uint64_t address)
{
	return address >= sweep->function.start && address < sweep->function.end;
}

static bool is_in_callable(const struct census *census, uint64_t address)
{
	const struct symbol *symbol = symbol_holding(census->symbols, address);

	return symbol &&
	       !(census->traits[symbol - census->symbols->items] & TRAIT_STARTS_OTHERWISE);
}

static void note_transfer(struct sweep *sweep, const struct instruction *instruction)
{
	struct census *census = sweep->census;
	uint64_t target = target_of(instruction);
	enum way_in way = goes_on(instruction) ? WAY_BRANCH : WAY_JUMP;

	if (is_call(instruction))
		way = WAY_CALL;
	else if (is_in_function(sweep, target))
		way = WAY_INNER;
	add_way(&census->map, target, way);
	if (way == WAY_INNER)
		return;
	if (ways_to(&census->map, target) & WAY_SYMBOL)
		vector_push(&census->transfers, ((struct transfer){target, instruction->address}));
	else if (is_hook(sweep, target))
		sweep->traits |= TRAIT_HOOKED;
	else if (way != WAY_CALL && is_in_callable(census, target))
		sweep->traits |= TRAIT_JUMPS_INTO_OTHER;
}

static void note_address(struct sweep *sweep, uint64_t address)
{
	add_way(&sweep->census->map, address, WAY_POINTER);
	if (is_in_function(sweep, address) && address != sweep->function.start)
		sweep->traits |= TRAIT_TAKES_LABEL;
	if (is_hook(sweep, address))
		sweep->traits |= TRAIT_HOOKED;
}

static void note_instruction(struct sweep *sweep, const struct instruction *instruction)
{
	uint64_t reference = reference_of(instruction);

	if (target_of(instruction))
		note_transfer(sweep, instruction);
	else if (instruction->immediate && sweep->file->header.e_type == ET_EXEC)
		note_address(sweep, instruction->immediate);
	if (instruction->form.flow == FLOW_INDIRECT_JUMP && !reference)
		sweep->traits |= TRAIT_JUMPS_INDIRECTLY;
	if (!reference)
		return;
	note_address(sweep, reference);
	if (instruction->form.use == USE_ADDRESS) {
		map_set(&sweep->references, reference, true);
		vector_push(&sweep->tables, reference);
	}
}

/* Past an instruction that is not known it goes on at the next byte, and soon finds its step. */
static uint8_t read_function(struct sweep *sweep, uint64_t start, uint64_t end)
{
	struct census *census = sweep->census;
	size_t old_tables = sweep->tables.count;
	struct instruction instruction;

	sweep->function = (struct address_range){start, end};
	sweep->traits = 0;
	while (start < end) {
		if (code_map_read(&census->map, start, &instruction)) {
			note_instruction(sweep, &instruction);
			start = instruction.end;
		} else {
			sweep->traits |= TRAIT_UNREADABLE;
			start++;
		}
	}
	if (!(sweep->traits & TRAIT_JUMPS_INDIRECTLY))
		sweep->tables.count = old_tables;
	return sweep->traits | (start > end ? TRAIT_UNREADABLE : 0);
}

static void read_range(struct sweep *sweep, const struct address_range *range)
{
	struct census *census = sweep->census;
	uint64_t done = range->start;

	vector_for_each(symbol, census->symbols) {
		if (symbol->address < range->start || symbol->address >= range->end)
			continue;
		read_function(sweep, done, symbol->address);
		done = symbol->address + symbol->size;
		if (!symbol->is_data)
			census->traits[symbol - census->symbols->items] |=
				read_function(sweep, symbol->address, done);
	}
	read_function(sweep, done, range->end);
}

/* Nothing states a table's size. It goes on while it leads into code, up to the next datum. */
static void read_jump_table(struct sweep *sweep, uint64_t table)
{
	const struct data_reader data = elf_file_data_reader(sweep->file);
	struct code_map *map = &sweep->census->map;

	for (size_t i = 0; !i || !map_find(&sweep->references, table + i * JUMP_TABLE_ENTRY_SIZE);
	     i++) {
		uint64_t target = jump_table_target(&data, table, i);

		if (!code_map_holds(map, target))
			return;
		/* clang sends impossible cases to the very end, where the next function may start.
		 */
		add_way(map, target, ways_to(map, target) & WAY_SYMBOL ? WAY_POINTER : WAY_INNER);
	}
}

static void note_unwind_entry(struct census *census, const struct unwind_entry *entry)
{
	const symbol_vector *symbols = census->symbols;
	const struct symbol *symbol =
		symbol_holding(symbols, entry->start) ?: symbol_holding(symbols, entry->end - 1);

	for (; symbol && symbol <= vector_last(symbols) && symbol->address < entry->end; symbol++) {
		bool is_called = symbol->address == entry->start && entry->starts_as_called;

		if (symbol->address >= entry->start)
			census->traits[symbol - symbols->items] |=
				is_called ? TRAIT_STARTS_AS_CALLED : TRAIT_STARTS_OTHERWISE;
	}
}

static void read_unwind_table(struct sweep *sweep)
{
	unwind_vector entries = {0};
	try_range_vector ranges = {0};

	eh_frame_list(sweep->file, &entries);
	vector_for_each(entry, &entries)
		note_unwind_entry(sweep->census, entry);
	eh_frame_list_try_ranges(sweep->file, &ranges);
	vector_for_each(range, &ranges)
		add_way(&sweep->census->map, range->landing_pad, WAY_LANDING);
	vector_deinit(&ranges);
	vector_deinit(&entries);
}

static void read_file(struct sweep *sweep, const struct dynamic *dynamic)
{
	struct code_map *map = &sweep->census->map;
	struct address_range span = {map->code.address, map->code.address + map->code.size};
	address_vector pointers = {0};

	vector_for_each(symbol, sweep->census->symbols)
		add_way(map, symbol->address, WAY_SYMBOL);
	read_unwind_table(sweep);
	find_hooks(sweep, dynamic);
	vector_for_each(range, &sweep->code)
		read_range(sweep, range);
	vector_for_each(table, &sweep->tables)
		read_jump_table(sweep, *table);
	list_code_pointers(sweep->file, dynamic, span, &pointers);
	vector_for_each(pointer, &pointers)
		add_way(map, *pointer, WAY_POINTER);
	vector_deinit(&pointers);
}

bool census_init(struct census *census, struct elf_module *module)
{
	*census = (struct census){
		.map.reader = instruction_reader_create(),
		.symbols = elf_module_symbols(module),
	};

	struct sweep sweep = {.census = census, .file = elf_module_file(module)};
	bool has_code = census->map.reader && sweep.file && copy_code(&sweep);

	census->traits = xcalloc(census->symbols->count + 1, 1);
	if (has_code)
		read_file(&sweep, elf_module_dynamic(module));
	vector_deinit(&sweep.stubs);
	vector_deinit(&sweep.code);
	vector_deinit(&sweep.hooks);
	vector_deinit(&sweep.tables);
	map_deinit(&sweep.references);
	return has_code;
}

void census_deinit(struct census *census)
{
	instruction_reader_destroy(census->map.reader);
	free((void *)census->map.code.bytes);
	free(census->map.ways);
	free(census->traits);
	vector_deinit(&census->transfers);
}
