/* Copies the types that DWARF describes into a function's table. */
#pragma once

#ifdef HAVE_LIBDW

#include "utils/base/map.h"
#include "utils/values/dwarf_query.h"
#include "utils/values/types.h"

/* Set the first two members; the rest start as zeros. */
struct dwarf_types {
	type_table *table;
	bool dereference; /* show the struct behind a pointer that is a whole value */
	struct map converted;
	unsigned int depth;
};

void dwarf_types_deinit(struct dwarf_types *types);
/* For the type of an argument or a result. Returns its index in the table. */
uint32_t dwarf_types_add(struct dwarf_types *types, Dwarf_Die *type);

/* It is known by its name, as clang often leaves out its definition. */
bool dwarf_is_std_string(Dwarf_Die *type);

#endif
