#include "utils/patch/patches.h"

#include "utils/symbols/elf_file.h"

static struct verdict *verdict_at(const struct patches *patches, uint64_t address)
{
	const struct symbol *symbol = symbol_holding(patches->symbols, address);

	return symbol ? &patches->verdicts[symbol - patches->symbols->items] : NULL;
}

static struct opening opening_of(const struct census *census, const struct symbol *function)
{
	struct opening opening;

	opening_read(&census->map, function->address, function->address + function->size, &opening);
	return opening;
}

/* Its copy in the trampoline then leads to the stand-in. */
static bool is_moved(const struct patches *patches, const struct census *census, uint64_t address)
{
	const struct verdict *verdict = verdict_at(patches, address);

	return verdict && verdict->method == METHOD_JUMP &&
	       address < opening_of(census, symbol_holding(patches->symbols, address)).end;
}

static void redirect_calls(struct patches *patches, const struct census *census)
{
	vector_for_each(transfer, &census->transfers) {
		struct instruction call;

		if (!map_find(&patches->trampolines.stand_ins, transfer->target) ||
		    is_moved(patches, census, transfer->address))
			continue;
		if (code_map_read(&census->map, transfer->address, &call) && has_long_reach(&call))
			trampolines_redirect(&patches->trampolines, &call);
		else
			verdict_at(patches, transfer->target)->misses_calls = true;
	}
}

static int compare_patches(const void *left, const void *right)
{
	const struct planned_patch *a = left;
	const struct planned_patch *b = right;

	return COMPARE(a->address, b->address);
}

static void build(struct patches *patches, const struct census *census)
{
	struct trampolines *all = &patches->trampolines;
	const struct symbol *symbols = patches->symbols->items;
	const struct verdict *verdicts = patches->verdicts;

	for (size_t i = 0; i < patches->symbols->count; i++) {
		if (verdicts[i].method == METHOD_REDIRECTION)
			trampolines_add_stand_in(all, symbols[i].address,
						 verdicts[i].is_entry_only);
	}
	redirect_calls(patches, census);
	for (size_t i = 0; i < patches->symbols->count; i++) {
		if (verdicts[i].method != METHOD_JUMP)
			continue;

		struct opening opening = opening_of(census, &symbols[i]);

		trampolines_add(all, symbols[i].address, &opening, verdicts[i].is_entry_only);
	}
	vector_sort(&all->patches, compare_patches);
}

static bool has_symbol(const symbol_vector *symbols, const char *name)
{
	vector_for_each(symbol, symbols) {
		if (symbol->name && !strcmp(symbol->name, name))
			return true;
	}
	return false;
}

static const char *refusal_of(struct elf_module *module)
{
	const struct elf_file *file = elf_module_file(module);
	GElf_Shdr header;

	if (!file)
		return "it has been overwritten";
	if (elf_module_exports(module, "_rtld_global"))
		return "it is the dynamic loader";
	if (elf_file_section(file, ".go.buildinfo", &header))
		return "Go's runtime looks up every return address";
	if (has_symbol(elf_module_symbols(module), "caml_program"))
		return "OCaml's collector looks up every return address";
	return NULL;
}

static void judge_chosen(struct patches *patches, struct elf_module *module)
{
	struct census census;

	if (census_init(&census, module)) {
		for (size_t i = 0; i < patches->symbols->count; i++) {
			if (patches->verdicts[i].reason != REASON_NOT_CHOSEN)
				patches->verdicts[i] =
					judge_function(&census, &patches->symbols->items[i]);
		}
		build(patches, &census);
	} else {
		patches->refusal = "its code is out of reach";
	}
	census_deinit(&census);
}

void patches_init(struct patches *patches, struct elf_module *module, chooses_fn *chooses,
		  const void *context)
{
	const symbol_vector *symbols = elf_module_symbols(module);

	*patches = (struct patches){.symbols = symbols};
	patches->verdicts = xcalloc(symbols->count + 1, sizeof(*patches->verdicts));
	for (size_t i = 0; i < symbols->count; i++) {
		if (!symbols->items[i].is_data && chooses(context, &symbols->items[i]))
			patches->has_chosen = true;
		else
			patches->verdicts[i].reason = REASON_NOT_CHOSEN;
	}
	if (!patches->has_chosen)
		return;
	patches->refusal = refusal_of(module);
	if (!patches->refusal)
		judge_chosen(patches, module);
}

void patches_deinit(struct patches *patches)
{
	trampolines_deinit(&patches->trampolines);
	free(patches->verdicts);
}

#define append_items(text, vector) \
	text_append(text, (vector)->items, (vector)->count *vector_item_size(vector))

void patches_write_plan(const struct patches *patches, struct text *plan)
{
	const struct trampolines *all = &patches->trampolines;
	const struct patch_plan header = {all->patches.count, all->fixups.count, all->code.length};

	text_append(plan, &header, sizeof(header));
	append_items(plan, &all->patches);
	append_items(plan, &all->fixups);
	text_append(plan, all->code.data, all->code.length);
	append_items(plan, &all->origins);
}
