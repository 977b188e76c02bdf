/* Statistics for each function. Functions of one name are merged. */
#pragma once

#include "utils/analysis/off_cpu.h"
#include "utils/analysis/spread.h"
#include "utils/reader/reader.h"

struct function_sums {
	uint64_t calls;
	uint64_t total; /* a recursive function counts once on each stack */
	uint64_t self;
	uint32_t function; /* the first of this name that was seen, or NO_ID if none was */
	uint32_t open;     /* its calls on the stack that is being read */
};

struct function_spreads {
	struct spread total;
	struct spread self;
};

struct function_weights {
	uint64_t instructions;
	uint64_t branches;
};

struct function_stats {
	const struct trace *trace;
	unsigned int asked;                      /* all of enum stats_detail */
	unsigned int details;                    /* those about spreads */
	uint32_t stubs;                          /* the function that has their weights, or NO_ID */
	VECTOR(struct function_weights) weights; /* by name_id; empty without STATS_WEIGHTS */
	VECTOR(struct function_sums) sums;       /* by name_id */
	VECTOR(struct function_spreads) spreads; /* by name_id; empty without details */
	struct open_calls *open;
	struct off_cpu_stats *off_cpu; /* NULL unless it was asked for and the trace can tell */
};

/* The trace must not grow while the statistics are in use. */
void function_stats_init(struct function_stats *stats, const struct trace *trace,
			 unsigned int details);
void function_stats_deinit(struct function_stats *stats);

/* Each stream must come whole before the next, as from reader_by_stream. */
void function_stats_add(struct function_stats *stats, const struct batch *batch);
/* Adds the whole trace to statistics that are still empty. */
MUST_CHECK struct error *function_stats_read(struct function_stats *stats,
					     const struct reader *reader);
