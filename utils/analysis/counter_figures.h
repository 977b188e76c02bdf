/* The figures that counters give, for one call or for the sum of many. */
#pragma once

#include "utils/analysis/fields.h"
#include "utils/analysis/topdown.h"

enum counter_field {
	COUNTER_TOTAL,
	COUNTER_CALLS,
	COUNTER_MISSING,
	COUNTER_COVERAGE,
	COUNTER_VMSIZE,
	COUNTER_VMRSS,
	COUNTER_SHARED,
	COUNTER_MAJOR,
	COUNTER_MINOR,
	COUNTER_CYCLES,
	COUNTER_INSTRUCTIONS,
	COUNTER_IPC,
	COUNTER_CACHE_REFERENCES,
	COUNTER_CACHE_MISSES,
	COUNTER_CACHE_HITS,
	COUNTER_BRANCHES,
	COUNTER_BRANCH_MISSES,
	COUNTER_PREDICTED,
	COUNTER_TOPDOWN, /* and one for each enum topdown_category */
	COUNTER_FIELDS = COUNTER_TOPDOWN + TOPDOWN_CATEGORIES,
};

extern const struct field_set counter_fields;

/* The mask of the fields that a source fills. */
uint32_t counter_source_fields(enum counter_source source);
/* Sets those of the figures, which go by field. One that has no meaning here is NAN. */
void counter_figures(enum counter_source source, const int64_t *values, double *figures);

/* As in `-512KB`, `1.25` or `97.50%`. `with_sign` puts a plus before a count. */
void text_counter_figure(struct text *out, enum counter_field field, double figure, bool with_sign);
/* `diff:page-fault (major=+0 minor=+258)`. */
void describe_reading(struct text *out, const struct reading *reading);
