/* For --snapshot-on: notices the calls that take longer than their function may. */
#pragma once

#include "utils/filter/filter.h"

/* When the open calls of one stream began, plus their pauses. All zeros is empty. */
typedef VECTOR(uint64_t) entry_times;

struct slow_call {
	uint32_t function;
	uint64_t duration; /* 0 if there is no such call */
};

/* Keeps the longest in `found`. */
void find_slow_calls(const struct filter *filter, entry_times *open, const struct event *events,
		     size_t count, struct slow_call *found);
