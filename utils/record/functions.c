#include "utils/record/functions.h"

#include <inttypes.h>

#include "libmcount/shared.h"

#define UNKNOWN_MODULE "[unknown]"

void functions_deinit(struct functions *functions)
{
	vector_for_each(function, &functions->known)
		signature_destroy(function->signature);
	vector_for_each(signature, &functions->planned)
		text_deinit(&signature->bytes);
	vector_deinit(&functions->known);
	vector_deinit(&functions->planned);
	map_deinit(&functions->ids);
	map_deinit(&functions->signatures);
	string_map_deinit(&functions->modules);
	string_vector_deinit(&functions->strings);
}

static char *make_up_symbol(const char *module, uint64_t address)
{
	return xasprintf("%s+0x%" PRIx64, module, address);
}

void symbol_names_init(struct symbol_names *names, const struct functions *functions,
		       const struct code_file *file, const struct symbol *symbol)
{
	const char *module = basename(elf_module_path(file->elf));
	char *made_up = symbol->name ? NULL : make_up_symbol(module, symbol->address);
	char *demangled = demangle(symbol->name ?: made_up, functions->settings->demangle);

	*names = (struct symbol_names){
		.all = {.symbol = symbol->name ?: made_up, .name = demangled, .module = module},
		.made_up_symbol = made_up,
		.demangled = demangled,
	};
}

void symbol_names_deinit(struct symbol_names *names)
{
	free(names->made_up_symbol);
	free(names->demangled);
}

static uint64_t key_of(uint64_t location, enum function_role role)
{
	return location ^ (uint64_t)role << 60;
}

static const char *keep(struct functions *functions, char *string)
{
	vector_push(&functions->strings, string);
	return string;
}

static void describe_import(const struct functions *functions, const struct import *import,
			    struct function_facts *facts)
{
	facts->names.symbol = import->name;
	facts->address = import->stub_address ?: import->got_address;
	facts->module_path = code_files_provider(functions->files, import);
}

static void describe_in_file(const struct functions *functions, enum function_role role,
			     struct function_facts *facts)
{
	const symbol_vector *symbols = elf_module_symbols(facts->file->elf);
	const struct symbol *symbol = NULL;

	facts->module_path = elf_module_path(facts->file->elf);
	if (role == ROLE_HOOKED) {
		facts->hook_address = facts->address;
		symbol = code_file_function(facts->file, facts->address - 1);
	} else if (role != ROLE_IMPORT) {
		symbol = symbol_holding(symbols, facts->address);
	}
	if (symbol && (symbol->name || role == ROLE_HOOKED)) {
		facts->names.symbol = symbol->name;
		facts->address = symbol->address;
		facts->size = symbol->size;
		return;
	}

	/* Without PIE, a PLT stub serves as its function's address. */
	const struct import *import = code_file_import(facts->file, facts->address);

	if (import)
		describe_import(functions, import, facts);
}

static struct function_facts look_up(const struct functions *functions, uint64_t location,
				     enum function_role role)
{
	struct function_facts facts = {
		.address = location & ~LOCATION_OUTSIDE_FILES,
		.module_path = UNKNOWN_MODULE,
		.names.is_library_call = role == ROLE_IMPORT || role == ROLE_POINTED,
	};

	facts.file = code_files_find(functions->files, location, &facts.address);
	if (facts.file)
		describe_in_file(functions, role, &facts);
	facts.names.module = basename(facts.module_path);
	return facts;
}

struct function_facts functions_describe(struct functions *functions, uint64_t location,
					 enum function_role role)
{
	struct function_facts facts = look_up(functions, location, role);
	struct function_names *names = &facts.names;

	if (!names->symbol)
		names->symbol = keep(functions, make_up_symbol(names->module, facts.address));
	names->name = keep(functions, demangle(names->symbol, functions->settings->demangle));
	return facts;
}

void functions_set_signature(struct functions *functions, uint64_t location,
			     enum function_role role, struct values_plan *values, bool needs_dwarf)
{
	if (!values->signature.length && !needs_dwarf)
		return;
	map_set(&functions->signatures, key_of(location, role), functions->planned.count);
	*vector_add(&functions->planned) =
		(struct planned_signature){values->signature, values->has_symbols, needs_dwarf};
	values->signature = (struct text){0};
}

/* `file` is NULL for a library that is known only by name. */
static uint32_t module_id(struct functions *functions, const char *path, struct code_file *file)
{
	if (file && file->module)
		return file->module - 1;

	const char *build_id = file ? elf_module_build_id(file->elf) : "";
	AUTO_FREE char *key = xasprintf("%s %s", build_id, path);
	const uint64_t *known = string_map_find(&functions->modules, key);

	if (known && file)
		file->module = *known + 1;
	if (known)
		return *known;

	struct trace_module module = {path, build_id, file ? file->load_bias : 0, NULL};
	uint32_t id = trace_writer_add_module(functions->writer, &module);

	string_map_set(&functions->modules, keep(functions, TAKE(key)), id);
	return id;
}

uint32_t functions_module_id(struct functions *functions, uint64_t location)
{
	uint64_t address;
	struct code_file *file = code_files_find(functions->files, location, &address);

	return file ? module_id(functions, elf_module_path(file->elf), file) : NO_ID;
}

static bool is_in_own_file(const struct function_facts *facts)
{
	return facts->file && facts->module_path == elf_module_path(facts->file->elf);
}

struct trace_function function_of_facts(const struct function_facts *facts, bool with_source)
{
	bool is_own = is_in_own_file(facts);
	struct source_location source = {"", 0};

	if (is_own && with_source && !facts->names.is_library_call)
		elf_module_locate(facts->file->elf, facts->address, &source);
	return (struct trace_function){
		.symbol = facts->names.symbol,
		.name = facts->names.name,
		/* An import is known by its stub in another file, and its library has no bias. */
		.offset = facts->address + (facts->file && !is_own ? facts->file->load_bias : 0),
		.size = facts->size,
		.is_library_call = facts->names.is_library_call,
		.file = source.file,
		.line = source.line,
	};
}

static uint32_t add_function(struct functions *functions, const struct function_facts *facts,
			     const struct planned_signature *planned)
{
	struct trace_function function = function_of_facts(facts, functions->with_locations);

	function.module = module_id(functions, facts->module_path,
				    is_in_own_file(facts) ? facts->file : NULL);
	function.signature = (const uint8_t *)planned->bytes.data;
	function.signature_size = planned->bytes.length;
	if (planned->needs_dwarf && facts->file)
		facts->file->needs_dwarf = true;
	filter_add_function(functions->filter, &function, facts->names.module);
	*vector_add(&functions->known) = (struct known_function){
		.name = function.name,
		.signature = planned->has_symbols && function.signature_size
				     ? signature_create(function.signature, function.signature_size)
				     : NULL};
	return trace_writer_add_function(functions->writer, &function);
}

uint32_t functions_add_described(void *functions, const struct trace_function *function,
				 const char *module)
{
	struct functions *all = functions;
	struct trace_function placed = *function;

	placed.module = module_id(all, module, NULL);
	filter_add_function(all->filter, &placed, module);
	*vector_add(&all->known) =
		(struct known_function){.name = placed.name, .foreign_module = module};
	return trace_writer_add_function(all->writer, &placed);
}

uint32_t functions_id(struct functions *functions, uint64_t location, enum function_role role)
{
	uint64_t key = key_of(location, role);
	const uint64_t *known = map_find(&functions->ids, key);

	if (known)
		return *known;

	struct function_facts facts = functions_describe(functions, location, role);
	const uint64_t *planned = map_find(&functions->signatures, key);
	uint32_t id = add_function(functions, &facts,
				   planned ? &functions->planned.items[*planned]
					   : &(struct planned_signature){0});

	map_set(&functions->ids, key, id);
	return id;
}

bool functions_have_one_name(const struct functions *functions, uint32_t a, uint32_t b)
{
	const struct known_function *known = functions->known.items;

	return a == b || strcmp(known[a].name, known[b].name) == 0;
}

uint32_t functions_symbol_id(void *functions, uint32_t location)
{
	struct functions *all = functions;
	const uint64_t *known = map_find(&all->ids, key_of(location, ROLE_ADDRESSED));

	if (known)
		return *known;

	uint64_t address = 0;
	struct function_facts facts = look_up(all, location, ROLE_ADDRESSED);

	code_files_find(all->files, location, &address);
	if (!facts.names.symbol || facts.address != address)
		return NO_ID;
	return functions_id(all, location, ROLE_ADDRESSED);
}
