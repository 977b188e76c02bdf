#include "utils/symbols/callers.h"

#include "arch/x86_64/call_site.h"

static void add_calls_in(struct callers *callers, const struct elf_file *file,
			 const struct symbol *function)
{
	struct code code = elf_file_code(file, function->address, function->size);
	struct call_site site;

	for (size_t offset = 0; next_call_site(&code, &offset, &site);) {
		const uint64_t *list = map_find(&callers->list_by_function, site.target);

		if (list)
			vector_push(&callers->lists.items[*list], site.address);
	}
}

void callers_init(struct callers *callers, const struct elf_file *file,
		  const symbol_vector *symbols)
{
	*callers = (struct callers){0};
	vector_for_each(symbol, symbols) {
		if (symbol->is_local && !symbol->is_data) {
			map_set(&callers->list_by_function, symbol->address, callers->lists.count);
			vector_push(&callers->lists, (address_vector){0});
		}
	}
	vector_for_each(symbol, symbols) {
		if (!symbol->is_data)
			add_calls_in(callers, file, symbol);
	}
}

void callers_deinit(struct callers *callers)
{
	vector_for_each(list, &callers->lists)
		vector_deinit(list);
	vector_deinit(&callers->lists);
	map_deinit(&callers->list_by_function);
}

const address_vector *callers_of(const struct callers *callers, uint64_t function)
{
	const uint64_t *list = map_find(&callers->list_by_function, function);

	return list && callers->lists.items[*list].count ? &callers->lists.items[*list] : NULL;
}
