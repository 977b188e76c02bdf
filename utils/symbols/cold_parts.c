/* Compilers move the unlikely paths of `foo` to a symbol of their own: foo.cold or foo.cold.N. */
#include <string.h>

#include "utils/base/map.h"
#include "utils/symbols/candidates.h"

#define NONE SIZE_MAX

/* Many static functions may share a name, so the best one is chosen. Higher is better. */
enum kinship {
	KIN_NONE,
	KIN_OTHER_FILE,
	KIN_GLOBAL,
	KIN_SAME_FILE
};

struct cold_part {
	char *owner_name;
	size_t self; /* this and `owner` are indexes of candidates */
	size_t owner;
	size_t file_start;
	size_t file_end;
	size_t namesake; /* the next part with the same name */
	enum kinship kinship;
};

typedef VECTOR(struct cold_part) part_vector;

/* Zero if it is not the name of a cold part. */
static size_t owner_name_length(const char *name)
{
	for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.')) {
		if (!strncmp(dot, ".cold", 5) && (!dot[5] || dot[5] == '.'))
			return dot - name;
	}
	return 0;
}

static void list_parts(const struct candidates *candidates, part_vector *parts)
{
	const size_t *starts = candidates->file_starts.items;
	size_t files = candidates->file_starts.count;
	size_t next_file = 0;

	for (size_t i = 0; i < candidates->list.count; i++) {
		const struct candidate *symbol = &candidates->list.items[i];
		size_t length =
			symbol->name && !symbol->is_data ? owner_name_length(symbol->name) : 0;

		if (!length)
			continue;
		while (next_file < files && starts[next_file] <= i)
			next_file++;
		*vector_add(parts) = (struct cold_part){
			.owner_name = xstrndup(symbol->name, length),
			.self = i,
			.file_start = next_file ? starts[next_file - 1] : 0,
			.file_end = next_file < files ? starts[next_file] : NONE,
			.namesake = NONE,
		};
	}
}

static size_t distance(size_t a, size_t b)
{
	return MAX(a, b) - MIN(a, b);
}

static void consider_owner(struct cold_part *part, const struct candidate *symbol, size_t index)
{
	enum kinship kinship = KIN_OTHER_FILE;

	if (symbol->rank < RANK_LOCAL)
		kinship = KIN_GLOBAL;
	else if (index >= part->file_start && index < part->file_end)
		kinship = KIN_SAME_FILE;

	/* `strip -g` removes the file names, but a part is still listed next to its function. */
	bool nearer = distance(index, part->self) < distance(part->owner, part->self);

	if (kinship > part->kinship || (kinship == part->kinship && nearer)) {
		part->kinship = kinship;
		part->owner = index;
	}
}

static void find_owners(const struct candidates *candidates, part_vector *parts)
{
	struct string_map by_name = {0};

	vector_for_each(part, parts) {
		const uint64_t *namesake = string_map_find(&by_name, part->owner_name);

		if (namesake)
			part->namesake = *namesake;
		string_map_set(&by_name, part->owner_name, part - parts->items);
	}
	vector_for_each(symbol, &candidates->list) {
		if (!symbol->name || symbol->is_data)
			continue;

		const uint64_t *first = string_map_find(&by_name, symbol->name);

		for (size_t i = first ? *first : NONE; i != NONE; i = parts->items[i].namesake)
			consider_owner(&parts->items[i], symbol, symbol - candidates->list.items);
	}
	string_map_deinit(&by_name);
}

static size_t function_index(const symbol_vector *symbols, const struct candidate *candidate)
{
	const struct symbol *symbol = symbol_holding(symbols, candidate->address);

	if (!symbol || symbol->address != candidate->address || symbol->is_data)
		return NONE;
	return symbol - symbols->items;
}

static void assign(const struct candidates *candidates, const struct cold_part *part,
		   symbol_vector *symbols)
{
	size_t self = function_index(symbols, &candidates->list.items[part->self]);
	size_t owner = function_index(symbols, &candidates->list.items[part->owner]);

	if (self == NONE || owner == NONE)
		return;

	const char *owner_name = symbols->items[owner].name;
	const char *own_name = symbols->items[self].name;

	/* An empty part shares its address with what follows. This also rules out chains. */
	if (own_name && owner_name_length(own_name) && owner_name && !owner_name_length(owner_name))
		symbols->items[self].owner = owner;
}

void assign_cold_parts(const struct candidates *candidates, symbol_vector *symbols)
{
	part_vector parts = {0};

	list_parts(candidates, &parts);
	if (parts.count)
		find_owners(candidates, &parts);
	vector_for_each(part, &parts) {
		if (part->kinship != KIN_NONE)
			assign(candidates, part, symbols);
		free(part->owner_name);
	}
	vector_deinit(&parts);
}
