#include "libmcount/library_calls.h"

#include "arch/x86_64/runtime/code_edit.h"
#include "libmcount/layout.h"
#include "libmcount/modules.h"
#include "libmcount/request.h"
#include "libmcount/session.h"

#define MAX_TABLES 4096

/* It is never freed: a library that is loaded again at the same address gets its old one. */
struct table {
	const struct imports_plan *plan;
	uintptr_t bias;
	uint32_t first_stub;
	uintptr_t *entries;
	uintptr_t bypasses; /* what the entries hold while their hooks are off */
};

extern INTERNAL const char library_stubs[];

uintptr_t library_got_entries[MAX_LIBRARY_STUBS];
/* Only the thread with the code editor uses these. */
static uint32_t stubs_used;
static struct table tables[MAX_TABLES];
static uint32_t table_count;

static uintptr_t stub_number(uintptr_t address)
{
	return (address - (uintptr_t)library_stubs) >> STUB_SHIFT;
}

static uintptr_t stub_address(uintptr_t number)
{
	return (uintptr_t)library_stubs + (number << STUB_SHIFT);
}

uintptr_t got_entry_of_stub(uintptr_t address)
{
	return library_got_entries[stub_number(address)];
}

void switch_library_call(uintptr_t site, bool is_on)
{
	for (const struct table *table = tables; table < tables + table_count; table++) {
		uintptr_t import = stub_number(site) - table->first_stub;

		if (import < table->plan->import_count && table->bypasses)
			STORE(table->entries[import],
			      is_on ? stub_address(stub_number(site))
				    : table->bypasses + import * BYPASS_SIZE);
	}
}

static void add_bypasses(struct table *table, struct span file)
{
	size_t size = table->plan->import_count * BYPASS_SIZE;
	char *code = map_near(file, size);

	for (size_t i = 0; code && i < table->plan->import_count; i++)
		write_bypass((uintptr_t)code + i * BYPASS_SIZE,
			     library_got_entries[table->first_stub + i]);
	if (code && make_executable(code, size))
		table->bypasses = (uintptr_t)code;
}

static const struct table *add_table(const struct imports_plan *plan, const struct module *module)
{
	struct span file = {module->start, module->end};
	struct table table = {.plan = plan, .bias = module->file.bias, .first_stub = stubs_used};

	if (table_count == MAX_TABLES || plan->import_count > MAX_LIBRARY_STUBS - stubs_used)
		return NULL;
	table.entries = map_near(file, plan->import_count * sizeof(*table.entries));
	if (!table.entries)
		return NULL;
	stubs_used += plan->import_count;
	for (const struct planned_use *use = plan->uses; use < plan->uses + plan->use_count;
	     use++) {
		library_got_entries[table.first_stub + use->import] = table.bias + use->got_address;
		table.entries[use->import] = stub_address(table.first_stub + use->import);
	}
	if (settings.unhooks)
		add_bypasses(&table, file);
	tables[table_count] = table;
	return &tables[table_count++];
}

static const struct table *find_table(const struct imports_plan *plan, const struct module *module)
{
	for (const struct table *table = tables; table < tables + table_count; table++) {
		if (table->plan == plan && table->bias == module->file.bias)
			return table;
	}
	return NULL;
}

/* False if the code is not what the file on disk holds. */
static bool is_as_planned(const struct planned_use *use, uintptr_t bias)
{
	return ((const distance *)(bias + use->end_address))[-1] ==
	       (distance)(use->got_address - use->end_address);
}

static bool redirect_use(struct code_editor *editor, const struct table *table,
			 const struct planned_use *use, struct span code)
{
	uintptr_t end = table->bias + use->end_address;
	volatile distance *field = (distance *)end - 1;

	if (!is_as_planned(use, table->bias) ||
	    !code_editor_open(editor, (uintptr_t)field, sizeof(*field), code))
		return false;
	*field = (distance)((uintptr_t)&table->entries[use->import] - end);
	return true;
}

static bool apply(struct code_editor *editor, const struct imports_plan *plan,
		  const struct module *module)
{
	const struct table *table = find_table(plan, module);
	bool all = true;

	if (table && !is_as_planned(plan->uses, table->bias))
		return true;
	table = table ?: add_table(plan, module);
	for (uint32_t i = 0; table && i < plan->use_count; i++)
		all &= redirect_use(editor, table, &plan->uses[i], module->code);
	return table && all;
}

void hook_library_calls(struct module *module)
{
	if (module && !module->imports)
		module->imports = plan_at(ask_recorder(REQUEST_IMPORTS, module->location, 0));

	const struct imports_plan *plan = module ? module->imports : NULL;
	struct code_editor editor;

	code_editor_begin(&editor, FEW_EDITS);
	if (!plan || (plan->use_count && !apply(&editor, plan, module)))
		count_loss(LOST_LIBRARY_CALLS);
	code_editor_end(&editor);
}
