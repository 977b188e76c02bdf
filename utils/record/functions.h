/* Finds the functions behind locations, and adds them to the trace and the filter on first use. */
#pragma once

#include "utils/base/map.h"
#include "utils/base/text.h"
#include "utils/filter/filter.h"
#include "utils/record/files.h"
#include "utils/record/settings.h"
#include "utils/trace/writer.h"
#include "utils/values/plan.h"
#include "utils/values/signature.h"

enum function_role {
	ROLE_HOOKED,    /* the location is where its entry hook returns to */
	ROLE_IMPORT,    /* its GOT entry */
	ROLE_ADDRESSED, /* its own address, as in a pointer */
	ROLE_POINTED,   /* the same, for a library call through that pointer */
};

/* What is known of the function at a location. The strings last as long as the recording. */
struct function_facts {
	struct code_file *file; /* NULL for code outside files */
	uint64_t address;
	uint64_t hook_address;
	uint32_t size;
	struct function_names names;
	const char *module_path;
};

struct known_function {
	const char *name;
	struct signature *signature; /* NULL unless its payloads name symbols */
	const char *foreign_module;  /* NULL for the program's own */
};

struct planned_signature {
	struct text bytes;
	bool has_symbols;
	bool needs_dwarf;
};

struct functions {
	const struct record_settings *settings;
	struct code_files *files;
	struct trace_writer *writer;
	struct filter *filter;
	const struct filter_rules *rules;
	bool with_locations;
	bool spares_hooks; /* those that the filters rule out are left out, or sleep */
	VECTOR(struct known_function) known; /* by their ids in the trace */
	struct map ids;                      /* by location and role */
	struct map signatures;               /* the same, to an index in `planned` */
	VECTOR(struct planned_signature) planned;
	struct string_map modules;
	string_vector strings;
};

/* A function of a file, as patterns will see it if it is ever called. */
struct symbol_names {
	struct function_names all;
	char *made_up_symbol;
	char *demangled;
};

void symbol_names_init(struct symbol_names *names, const struct functions *functions,
		       const struct code_file *file, const struct symbol *symbol);
void symbol_names_deinit(struct symbol_names *names);
#define AUTO_NAMES __attribute__((cleanup(symbol_names_deinit)))

void functions_deinit(struct functions *functions);

struct function_facts functions_describe(struct functions *functions, uint64_t location,
					 enum function_role role);
/* Takes the signature from the plan. It must come before the function's first event. */
void functions_set_signature(struct functions *functions, uint64_t location,
			     enum function_role role, struct values_plan *values, bool needs_dwarf);
/* Without its module and its signature. */
struct trace_function function_of_facts(const struct function_facts *facts, bool with_source);

uint32_t functions_id(struct functions *functions, uint64_t location, enum function_role role);
/* A function_adder, for what is in no file of the program. */
uint32_t functions_add_described(void *functions, const struct trace_function *function,
				 const char *module);
bool functions_have_one_name(const struct functions *functions, uint32_t a, uint32_t b);
/* A symbol_map_fn. */
uint32_t functions_symbol_id(void *functions, uint32_t location);

/* Turns the locations in a payload of this function into the ids of what is there. */
static inline void functions_map_symbols(struct functions *functions, uint32_t function,
					 enum event_kind kind, uint8_t *payload, size_t size)
{
	const struct signature *signature = functions->known.items[function].signature;

	if (signature)
		signature_map_symbols(signature, kind, payload, size, functions_symbol_id,
				      functions);
}

/* The module with this location, or NO_ID. */
uint32_t functions_module_id(struct functions *functions, uint64_t location);
