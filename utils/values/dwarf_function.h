/* A compiled function as DWARF describes it, and how far its compiler may have changed it. */
#pragma once

#ifdef HAVE_LIBDW

#include "arch/x86_64/convention.h"
#include "arch/x86_64/linkage.h"
#include "utils/symbols/elf_module.h"
#include "utils/values/dwarf_query.h"

struct dwarf_function {
	Dwarf_Die die;
	struct elf_module *module;
	struct shape_cache *shapes; /* or NULL */
	const char *symbol;
	struct code code;
	unsigned int language;
	unsigned int convention;
	unsigned int llvm_version; /* 0 for other compilers */
	bool is_clone;             /* gcc has made it from another function */
	bool omits_unused;         /* callers may not bother to pass what it does not use */
	bool may_lack_arguments;   /* some may be gone, so that the others have moved up */
	bool may_lack_result;
};

/* False if DWARF has no function that starts at this address. */
bool dwarf_function_init(struct dwarf_function *function, struct elf_module *module,
			 uint64_t address);

/* The shape by which the function passes a type. It is unknown under a foreign convention. */
struct shape dwarf_function_shape(struct dwarf_function *function, Dwarf_Die *type);
/* Starts a call, and places its result. The place is empty for void. */
struct place dwarf_function_start_call(struct dwarf_function *function,
				       struct convention *convention);
/* False if the compiler may have dropped the result as nobody uses it. */
bool dwarf_function_sets_result(struct dwarf_function *function);
/* True if a float is passed as a double, as it is to an old-style C definition. */
bool dwarf_function_promotes(struct dwarf_function *function);

#endif
