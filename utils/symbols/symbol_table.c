#include "utils/symbols/symbol_table.h"

#include "utils/symbols/candidates.h"
#include "utils/symbols/eh_frame.h"

#define RADIX_BITS 11
#define RADIX (1 << RADIX_BITS)

struct builder {
	const struct elf_file *file;
	range_vector stubs;
	range_vector code;
	struct candidates candidates;
};

/* False for what is neither a function nor an object. */
static bool classify(const GElf_Sym *symbol, struct candidate *candidate)
{
	int binding = GELF_ST_BIND(symbol->st_info);

	candidate->rank = binding == STB_WEAK ? RANK_WEAK : RANK_GLOBAL;
	if (binding == STB_LOCAL)
		candidate->rank = RANK_LOCAL;

	switch (GELF_ST_TYPE(symbol->st_info)) {
	case STT_FUNC:
		return true;
	case STT_OBJECT:
		candidate->is_data = true;
		return symbol->st_size != 0;
	case STT_GNU_IFUNC:
		candidate->rank = RANK_INDIRECT;
		return true;
	case STT_NOTYPE: /* assembly without a .type */
		candidate->rank = RANK_LABEL;
		return binding != STB_LOCAL;
	default:
		return false;
	}
}

static void add_candidate(struct builder *builder, struct candidate candidate, uint64_t size)
{
	uint64_t end;

	if (candidate.is_data) {
		const GElf_Phdr *segment = elf_file_segment_at(builder->file, candidate.address);

		if (!segment)
			return;
		end = segment->p_vaddr + segment->p_memsz;
	} else {
		const struct address_range *code = range_holding(&builder->code, candidate.address);

		if (!code)
			return;
		end = code->end;
	}
	size = MIN(size, end - candidate.address);
	candidate.size = MIN(size, UINT32_MAX);
	vector_push(&builder->candidates.list, candidate);
}

static void add_symbol(struct builder *builder, const GElf_Sym *symbol,
		       const struct string_table *names)
{
	char *name = string_table_at(names, symbol->st_name);
	struct candidate candidate = {.address = symbol->st_value, .name = name};

	if (symbol->st_shndx == SHN_UNDEF || symbol->st_shndx == SHN_ABS || !*name ||
	    !classify(symbol, &candidate))
		return;

	char *version = strchr(name + 1, '@');

	if (version) {
		candidate.had_version = true;
		*version = '\0';
	}
	add_candidate(builder, candidate, symbol->st_size);
}

static void add_full_table(struct builder *builder, const struct elf_file *full,
			   struct string_table *names)
{
	struct candidates *candidates = &builder->candidates;
	GElf_Shdr header;
	Elf_Scn *section = elf_file_section(full, ".symtab", &header);
	Elf_Data *table = section ? elf_getdata(section, NULL) : NULL;
	GElf_Sym symbol;

	if (!table || !table->d_buf)
		return;
	string_table_init(names, elf_getdata(elf_getscn(full->elf, header.sh_link), NULL));
	/* The unwind table lists most functions again. */
	vector_reserve(&candidates->list, 2 * (table->d_size / sizeof(symbol)));
	for (int i = 0; gelf_getsym(table, i, &symbol); i++) {
		if (GELF_ST_TYPE(symbol.st_info) == STT_FILE)
			vector_push(&candidates->file_starts, candidates->list.count);
		else
			add_symbol(builder, &symbol, names);
	}
}

static void add_unwind_table(struct builder *builder)
{
	unwind_vector functions = {0};

	eh_frame_list(builder->file, &functions);
	vector_for_each(function, &functions) {
		struct candidate candidate = {.address = function->start, .rank = RANK_UNNAMED};

		add_candidate(builder, candidate, function->end - function->start);
	}
	vector_deinit(&functions);
}

/* The candidates' indexes by address. A radix sort, as qsort would take most of a start-up. */
static uint32_t *sort_by_address(const struct candidate *list, size_t count)
{
	uint32_t *order = xcalloc(count, sizeof(*order));
	AUTO_FREE uint32_t *spare = xcalloc(count, sizeof(*spare));
	uint64_t varying = 0;

	for (size_t i = 0; i < count; i++) {
		order[i] = i;
		varying |= list[i].address ^ list[0].address;
	}
	for (int shift = 0; shift < 64 && varying >> shift; shift += RADIX_BITS) {
		uint32_t starts[RADIX + 1] = {0};
		uint32_t *sorted = spare;

		for (size_t i = 0; i < count; i++)
			starts[(list[i].address >> shift) % RADIX + 1]++;
		for (size_t digit = 1; digit < RADIX; digit++)
			starts[digit] += starts[digit - 1];
		for (size_t i = 0; i < count; i++)
			sorted[starts[(list[order[i]].address >> shift) % RADIX]++] = order[i];
		spare = order;
		order = sorted;
	}
	return order;
}

static bool is_better_alias(const struct candidate *a, const struct candidate *b)
{
	bool are_both_public = MAX(a->rank, b->rank) <= RANK_WEAK;

	if (a->rank != b->rank && !are_both_public)
		return a->rank < b->rank;
	if (!a->name || !b->name)
		return false;

	/* The C library's `puts` is a weak alias of `_IO_puts`. */
	int order = COMPARE(strspn(a->name, "_"), strspn(b->name, "_"));

	if (!order)
		order = COMPARE(a->rank, b->rank);
	if (!order)
		order = COMPARE(a->had_version, b->had_version);
	if (!order)
		order = COMPARE(strlen(a->name), strlen(b->name));
	return (order ? order : strcmp(a->name, b->name)) < 0;
}

/* One that starts inside the last symbol is dropped, unless it is named and reaches further. */
static void append(symbol_vector *symbols, const struct candidate *best, uint32_t size)
{
	struct symbol *last = symbols->count ? vector_last(symbols) : NULL;

	if (last && best->address - last->address < last->size) {
		if (!best->name || best->address + size <= last->address + last->size)
			return;
		last->size = best->address - last->address;
	}

	struct symbol symbol = {
		.address = best->address,
		.size = size,
		.owner = symbols->count,
		.name = best->name,
		.is_data = best->is_data,
		.is_local = best->rank == RANK_LOCAL || best->rank == RANK_UNNAMED,
	};

	vector_push(symbols, symbol);
}

static void fold_aliases(const struct candidates *candidates, symbol_vector *symbols)
{
	const struct candidate *list = candidates->list.items;
	size_t count = candidates->list.count;
	AUTO_FREE uint32_t *order = sort_by_address(list, count);

	for (size_t i = 0; i < count;) {
		const struct candidate *best = &list[order[i]];
		uint32_t size = best->size;

		for (i++; i < count && list[order[i]].address == best->address; i++) {
			const struct candidate *alias = &list[order[i]];

			if (is_better_alias(alias, best))
				best = alias;
			if (alias->name || !size)
				size = MAX(size, alias->size);
		}
		append(symbols, best, size);
	}
}

static void fill_missing_sizes(const range_vector *code, symbol_vector *symbols)
{
	vector_for_each(symbol, symbols) {
		const struct address_range *range =
			symbol->size ? NULL : range_holding(code, symbol->address);

		if (!range)
			continue;

		uint64_t end = range->end;

		if (symbol != vector_last(symbols))
			end = MIN(end, symbol[1].address);
		symbol->size = MIN(end - symbol->address, UINT32_MAX);
	}
}

void symbol_table_init(struct symbol_table *table, const struct elf_file *file,
		       const struct elf_file *full, const struct dynamic *dynamic)
{
	struct builder builder = {.file = file};

	*table = (struct symbol_table){0};
	elf_file_code_ranges(file, &builder.stubs, &builder.code);
	if (full)
		add_full_table(&builder, full, &table->names);
	vector_for_each(symbol, &dynamic->symbols)
		add_symbol(&builder, symbol, &dynamic->strings);
	add_unwind_table(&builder);

	if (builder.candidates.list.count) {
		fold_aliases(&builder.candidates, &table->symbols);
		fill_missing_sizes(&builder.code, &table->symbols);
		assign_cold_parts(&builder.candidates, &table->symbols);
	}
	vector_deinit(&builder.stubs);
	vector_deinit(&builder.code);
	vector_deinit(&builder.candidates.list);
	vector_deinit(&builder.candidates.file_starts);
}

void symbol_table_deinit(struct symbol_table *table)
{
	vector_deinit(&table->symbols);
	free(table->names.data);
}

bool symbols_have_name(const symbol_vector *symbols, const char *name)
{
	vector_for_each(symbol, symbols) {
		if (symbol->name && *symbol->name == *name && !strcmp(symbol->name, name))
			return true;
	}
	return false;
}

const struct symbol *symbol_holding(const symbol_vector *symbols, uint64_t address)
{
	size_t after = FIRST_WHERE(i, 0, symbols->count, symbols->items[i].address > address);
	const struct symbol *symbol = after ? &symbols->items[after - 1] : NULL;

	return symbol && address - symbol->address < symbol->size ? symbol : NULL;
}
