/* Decides which values of a function the runtime copies, and how the reader will show them. */
#pragma once

#include "utils/base/text.h"
#include "utils/symbols/elf_module.h"
#include "utils/values/spec.h"

#define VALUES_DEFAULT_STRING_LIMIT 256
#define VALUES_MAX_STRING_LIMIT 16384

struct shape_cache;

struct values_request {
	struct shape_cache *shapes; /* may be NULL */
	struct elf_module *module;  /* NULL for a library call */
	const char *symbol;
	uint64_t address;
	uint64_t hook_address; /* where the entry hook returns to, if that is in the function, or 0
				*/
	const struct value_specs *specs; /* these override the automatic ones */
	bool auto_arguments;
	bool auto_retval;
	bool dereference; /* --deref */
	uint32_t string_limit;
};

/* Each part is empty if there is nothing to capture. */
struct values_plan {
	struct text entry_program; /* for the runtime: see libmcount/capture_program.h */
	struct text exit_program;
	struct text signature; /* for the trace */
	bool has_symbols;      /* see signature_has_symbols */
	bool is_from_dwarf;
};

void values_plan_init(struct values_plan *plan, const struct values_request *request);
void values_plan_deinit(struct values_plan *plan);
