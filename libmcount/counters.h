/* Reads the counters that a function's plan asks for (doc/counters.md). */
#pragma once

#include "libmcount/ring.h"

/* Appends the readings for the entry or exit `word`, which must follow in the same run. */
void append_readings(struct run *run, const struct function_plan *plan, uint64_t word,
		     uintptr_t slot);

struct own_work {
	uint64_t signal_mask;
	uint64_t major_faults;
	uint64_t minor_faults;
};

/* Between these two, page faults are the runtime's, and are left out of the readings. */
struct own_work own_work_begin(void);
void own_work_end(const struct own_work *work);
