/* How often each instruction of the functions of one name ran. */
#pragma once

#include "utils/pt/playback.h"

struct instruction_tally {
	uint64_t address; /* the file's own */
	uint64_t runs;
	uint64_t taken; /* for a conditional branch */
	const uint8_t
		*bytes; /* as they ran, which patches and JIT code make differ from the file's */
	uint8_t size;
};

struct function_tally {
	const struct code_function *function;
	uint64_t calls;
	VECTOR(struct instruction_tally) instructions; /* those that ran, sorted */
};

typedef VECTOR(struct function_tally) tally_vector;

/* The tallies point into the decoder. */
MUST_CHECK struct error *tallies_init(tally_vector *tallies, struct pt_decoder *decoder,
				      const struct pt_request *request, const char *name);
void tallies_deinit(tally_vector *tallies);
