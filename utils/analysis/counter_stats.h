/*
 * The counters of each function, summed over its calls with all that they call. As in its total
 * time, a recursive function counts once on each stack.
 */
#pragma once

#include "utils/analysis/counter_figures.h"
#include "utils/reader/reader.h"

struct counter_row {
	uint32_t name_id;
	const struct trace_function *function;
	unsigned int sources;           /* a mask of COUNTER_BIT */
	double figures[COUNTER_FIELDS]; /* NAN for what was not measured */
	uint64_t inner_calls;           /* those that were traced inside its own */
};

typedef VECTOR(struct counter_row) counter_rows;

struct counter_stats;

struct counter_stats *counter_stats_create(const struct trace *trace);
void counter_stats_destroy(struct counter_stats *stats);
/* Each stream must come whole before the next. Its context is the statistics. */
batch_fn counter_stats_add;

/* Appends a row for each function that has readings of one of these sources. */
void counter_stats_rows(const struct counter_stats *stats, unsigned int sources,
			counter_rows *rows);
void counter_rows_sort(counter_rows *rows, const struct sort_keys *keys);

/* Appends the reasons, if any, to trust a row's top-down figures less, for the caller to free. */
void counter_row_describe_doubts(const struct counter_row *row, string_vector *sentences);
