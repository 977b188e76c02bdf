/*
 * Decides where each parameter really is. The calling convention is right for most functions.
 * Optimisers depart from it, and DWARF's locations are neither complete nor always true at a
 * function's first instruction. So each is checked against the other, and against the code.
 */
#pragma once

#ifdef HAVE_LIBDW

#include "utils/values/dwarf_function.h"
#include "utils/values/dwarf_location.h"

struct parameter {
	const char *name;
	uint32_t type;
	bool is_compound; /* a struct or a complex number */
	bool is_pointer;
	struct place place; /* empty if the convention cannot tell */
	struct location stated;
};

typedef VECTOR(struct parameter) parameter_vector;

/* Takes the places that the convention gives, and changes them. What is in doubt goes missing. */
void dwarf_settle_places(const struct dwarf_function *function, parameter_vector *parameters);

#endif
