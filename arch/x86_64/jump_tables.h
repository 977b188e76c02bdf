/* Where the `switch` statements of a function can jump to. */
#pragma once

#ifdef HAVE_CAPSTONE

#include "arch/x86_64/decoder.h"
#include "utils/base/vector.h"

struct jump_case {
	uint64_t jump; /* the address of the indirect jump */
	uint64_t target;
};

typedef VECTOR(struct jump_case) case_vector;

/*
 * Appends the cases of the tables that have the shapes gcc and clang give them. Nothing states a
 * table's size: it is taken to end at the next one, or at an entry that leads out of the function.
 */
void jump_tables_list(struct decoder *decoder, const struct code *function,
		      const struct data_reader *data, case_vector *cases);

#endif
