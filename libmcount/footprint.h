/* The addresses that the runtime takes in the program, which the program's limits must not count.
 */
#pragma once

#include "libmcount/code_memory.h"

#define FOOTPRINT_SPANS 2

struct footprint {
	struct span spans[FOOTPRINT_SPANS]; /* of whole pages; they do not overlap */
	uint64_t size;
};

/* Empty outside a recording. */
struct footprint runtime_footprint(void);
