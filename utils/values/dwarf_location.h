/* Where DWARF says that a parameter is at its function's first instruction. */
#pragma once

#ifdef HAVE_LIBDW

#include "arch/place.h"
#include "utils/values/dwarf_query.h"

enum location_kind {
	LOCATION_NONE,     /* the compiler has dropped it */
	LOCATION_CONSTANT, /* the compiler knew its value */
	LOCATION_PASSED,   /* `place` has it, or some parts of it */
	LOCATION_LATER,    /* it exists, but is not described until the prologue has run */
};

struct location {
	enum location_kind kind;
	struct place place;
};

struct location_frame {
	Dwarf_Die *function;
	uint64_t entry;
	uint64_t hook_address; /* as in struct values_request */
};

/* `size` is that of the parameter's type. */
struct location dwarf_location(const struct location_frame *frame, Dwarf_Die *parameter,
			       uint64_t size);

#endif
