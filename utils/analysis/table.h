/* The rows of a report: one for each function or thread, with a value for every field. */
#pragma once

#include "utils/analysis/fields.h"
#include "utils/analysis/function_stats.h"
#include "utils/analysis/task_stats.h"

enum report_field {
	REPORT_MODULE,
	REPORT_ADDRESS,
	REPORT_TOTAL,
	REPORT_TOTAL_AVG,
	REPORT_TOTAL_MIN,
	REPORT_TOTAL_MAX,
	REPORT_SELF,
	REPORT_SELF_AVG,
	REPORT_SELF_MIN,
	REPORT_SELF_MAX,
	REPORT_CALLS,
	REPORT_INSTRUCTIONS,
	REPORT_BRANCHES,
	REPORT_SIZE,
	REPORT_TOTAL_STDV,
	REPORT_SELF_STDV,
	REPORT_TOTAL_STDDEV,
	REPORT_SELF_STDDEV,
	REPORT_TOTAL_P50,
	REPORT_TOTAL_P90,
	REPORT_TOTAL_P99,
	REPORT_SELF_P50,
	REPORT_SELF_P90,
	REPORT_SELF_P99,
	REPORT_TOTAL_MIN_TS,
	REPORT_TOTAL_MAX_TS,
	REPORT_SELF_MIN_TS,
	REPORT_SELF_MAX_TS,
	REPORT_ON_CPU,
	REPORT_OFF_CPU,
	REPORT_FIELDS,
};

#define REPORT_DEFAULTS (FIELD_BIT(REPORT_TOTAL) | FIELD_BIT(REPORT_SELF) | FIELD_BIT(REPORT_CALLS))

enum task_field {
	TASK_TOTAL,
	TASK_SELF,
	TASK_ON_CPU,
	TASK_OFF_CPU,
	TASK_TID,
	TASK_CALLS,
	TASK_FIELDS,
};

extern const struct field_set report_fields;
extern const struct field_set task_fields;

struct table_row {
	const char *name;
	const char *module;                    /* NULL for a thread */
	const struct trace_function *function; /* NULL for a thread */
	uint64_t values[REPORT_FIELDS];        /* NO_VALUE for what was not worked out */
};

/* It borrows from the trace, but not from the statistics. */
struct table {
	const struct field_set *fields;
	VECTOR(struct table_row) rows;
};

void table_init_functions(struct table *table, const struct function_stats *stats);
void table_init_tasks(struct table *table, const struct task_stats *stats);
void table_deinit(struct table *table);
#define AUTO_TABLE __attribute__((cleanup(table_deinit)))

/* Negative if `a` goes first. Ties are settled by name. */
int table_row_compare(const struct field_set *fields, const struct sort_keys *keys,
		      const struct table_row *a, const struct table_row *b);
void table_sort(struct table *table, const struct sort_keys *keys);
