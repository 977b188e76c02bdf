/* Statistics for each function. Functions of one name are merged. */
#pragma once

#include "utils/analysis/histogram.h"
#include "utils/analysis/off_cpu.h"
#include "utils/reader/reader.h"

/* What to work out beside calls, total and self. Each costs time on every call. */
enum stats_detail {
	STATS_RANGE = 1 << 0,       /* mean, min and max */
	STATS_DEVIATION = 1 << 1,   /* implies STATS_RANGE */
	STATS_PERCENTILES = 1 << 2, /* implies STATS_RANGE */
	STATS_OFF_CPU = 1 << 3,
	STATS_WEIGHTS = 1 << 4,
	STATS_APART = 1 << 5, /* namesakes are not merged: a function's id stands for its name_id */
};

/* How the times of single calls are spread. Recursive calls each count. */
struct spread {
	uint64_t count;
	unsigned __int128 sum;
	uint64_t min;
	uint64_t max;
	uint64_t min_time; /* when that call began */
	uint64_t max_time;
	double running_mean; /* these two are the state of Welford's method */
	double squared_distances;
	struct histogram histogram;
};

uint64_t spread_mean(const struct spread *spread);
/* The population standard deviation, in ns. */
double spread_deviation(const struct spread *spread);
/* By nearest rank, for a `percent` of 1 to 100. */
uint64_t spread_percentile(const struct spread *spread, unsigned int percent);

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
