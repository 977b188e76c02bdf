/* Where DWARF says that a parameter is at its function's first instruction. */
#pragma once

#ifdef HAVE_LIBDW

#include "arch/place.h"
#include "utils/values/dwarf_query.h"

struct location {
	struct place place; /* may be constants, and may lack some parts or all */
	bool exists;        /* it is kept in a register or in memory at some time */
};

struct location_frame {
	Dwarf_Die *function;
	uint64_t entry;
	uint64_t padding_end;  /* nothing that matters happens between the entry and here */
	uint64_t hook_address; /* as in struct values_request */
};

/* `size` is that of the parameter's type. */
struct location dwarf_location(const struct location_frame *frame, Dwarf_Die *parameter,
			       uint64_t size);

#endif
