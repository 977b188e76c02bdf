/* Takes counter readings from a ring, and pairs those of each call's entry and exit. */
#pragma once

#include "utils/kernel/counters/counters.h"
#include "utils/record/outlet.h"

/* Those that came since the last call record. All zeros has none. */
struct arrived_readings {
	VECTOR(struct raw_reading) all;
	union reading_header header; /* of the last */
	size_t numbers_seen;
};

/* False if it is not a note about readings, or makes no sense. */
bool readings_take_note(struct arrived_readings *arrived, uint64_t word);
/* NULL if there are none for this call. A signal handler may have cut another's short. */
const struct arrived_readings *readings_for(const struct arrived_readings *arrived, uint32_t site);

struct open_reading {
	size_t depth;
	uint32_t function;
	struct raw_reading raw;
};

/* Those of a stack's open calls, the outermost first. */
typedef VECTOR(struct open_reading) open_readings;

struct stack;

/* Both are for the innermost call: after its entry has gone out, and before its exit does. */
void readings_enter(struct stack *stack, struct outlet *outlet,
		    const struct arrived_readings *arrived);
/* `arrived` may be NULL. */
void readings_leave(struct stack *stack, struct outlet *outlet,
		    const struct arrived_readings *arrived, uint64_t time);
