/* The parameters of a compiled function, as its source declares them. */
#pragma once

#ifdef HAVE_LIBDW

#include "utils/base/vector.h"
#include "utils/values/dwarf_function.h"

enum parameter_entry_kind {
	PARAMETER_COMPILED, /* its entry may have a location */
	PARAMETER_DECLARED, /* its entry only has a name and a type */
	PARAMETER_UNLISTED, /* an object of some class, passed by its address. It has no entry. */
	PARAMETER_UNSURE,   /* it has the type of this entry, which may be that of its neighbour */
};

struct parameter_entry {
	enum parameter_entry_kind kind;
	Dwarf_Die die;
};

struct parameter_list {
	struct parameter_entry *items;
	size_t count;
	size_t capacity;
	bool is_variadic;
};

/* Release it with vector_deinit. */
struct parameter_list dwarf_list_parameters(struct dwarf_function *function);

#endif
