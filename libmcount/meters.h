/* The descriptors through which one task reads its counters. Signals must be blocked. */
#pragma once

#include "libmcount/held_file.h"
#include "libmcount/ring.h"

struct meter {
	int32_t tid;     /* 0 if the place is free */
	uint32_t serial; /* of its task's ring */
	uint64_t generation;
	bool is_guest; /* it shares the memory, but perhaps not the descriptors */
	struct held_file files[COUNTER_SOURCES][MAX_COUNTERS];
};

/* NULL if there is no room for another. */
struct meter *meter_of(const struct writer *writer);
void meter_release(struct meter *meter, enum counter_source source);
