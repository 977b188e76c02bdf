/* For each function, how much of its total time was spent off the CPU. */
#pragma once

#include "utils/reader/reader.h"

struct off_cpu_sum {
	uint64_t total; /* a recursive function counts once; a suspended fiber is off the CPU too */
	uint64_t start; /* the clock at the entry of its outermost open call */
	uint32_t open_calls;
};

struct off_cpu_stats {
	const struct trace *trace;
	uint64_t clock; /* it runs while the stack that is being added is off the CPU */
	uint64_t last_time;
	bool is_away;
	struct off_cpu_sum functions[]; /* by name_id */
};

/* The caller frees it. */
struct off_cpu_stats *off_cpu_stats_create(const struct trace *trace);
/* Each stream must come whole before the next. */
void off_cpu_stats_add(struct off_cpu_stats *stats, const struct batch *batch);
void off_cpu_stats_absorb(struct off_cpu_stats *stats, const struct off_cpu_stats *part);
