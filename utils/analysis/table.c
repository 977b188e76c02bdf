#include "utils/analysis/table.h"

#include <math.h>

#include "utils/analysis/functions.h"
#include "utils/base/units.h"

#define DURATION(name, title, needs, alias)                               \
	{                                                                 \
		name, title, DURATION_WIDTH, FIELD_DURATION, needs, alias \
	}
#define PERCENT(name, title, alias)                                    \
	{                                                              \
		name, title, 10, FIELD_PERCENT, STATS_DEVIATION, alias \
	}
#define TIMESTAMP(name, title)                                      \
	{                                                           \
		name, title, 18, FIELD_TIMESTAMP, STATS_RANGE, NULL \
	}
#define NUMBER(name, title, width, alias)                  \
	{                                                  \
		name, title, width, FIELD_NUMBER, 0, alias \
	}

static const struct field function_columns[REPORT_FIELDS] = {
	[REPORT_MODULE] = {"module", "Module", 6, FIELD_TEXT, STATS_APART, NULL},
	[REPORT_ADDRESS] = {"addr", "Address", 12, FIELD_ADDRESS, STATS_APART, NULL},
	[REPORT_TOTAL] = DURATION("total", "Total time", 0, NULL),
	[REPORT_TOTAL_AVG] = DURATION("total-avg", "Total avg", STATS_RANGE, "avg"),
	[REPORT_TOTAL_MIN] = DURATION("total-min", "Total min", STATS_RANGE, "min"),
	[REPORT_TOTAL_MAX] = DURATION("total-max", "Total max", STATS_RANGE, "max"),
	[REPORT_SELF] = DURATION("self", "Self time", 0, NULL),
	[REPORT_SELF_AVG] = DURATION("self-avg", "Self avg", STATS_RANGE, NULL),
	[REPORT_SELF_MIN] = DURATION("self-min", "Self min", STATS_RANGE, NULL),
	[REPORT_SELF_MAX] = DURATION("self-max", "Self max", STATS_RANGE, NULL),
	[REPORT_CALLS] = NUMBER("call", "Calls", 10, "calls"),
	[REPORT_INSTRUCTIONS] = {"insn", "Instructions", 12, FIELD_NUMBER, STATS_WEIGHTS, NULL},
	[REPORT_BRANCHES] = {"branch", "Branches", 10, FIELD_NUMBER, STATS_WEIGHTS, NULL},
	[REPORT_SIZE] = NUMBER("size", "Size", 10, NULL),
	[REPORT_TOTAL_STDV] = PERCENT("total-stdv", "Total stdv", "stdv"),
	[REPORT_SELF_STDV] = PERCENT("self-stdv", "Self stdv", NULL),
	[REPORT_TOTAL_STDDEV] = DURATION("total-stddev", "Total dev", STATS_DEVIATION, "stddev"),
	[REPORT_SELF_STDDEV] = DURATION("self-stddev", "Self dev", STATS_DEVIATION, NULL),
	[REPORT_TOTAL_P50] = DURATION("p50", "Total p50", STATS_PERCENTILES, "total-p50"),
	[REPORT_TOTAL_P90] = DURATION("p90", "Total p90", STATS_PERCENTILES, "total-p90"),
	[REPORT_TOTAL_P99] = DURATION("p99", "Total p99", STATS_PERCENTILES, "total-p99"),
	[REPORT_SELF_P50] = DURATION("self-p50", "Self p50", STATS_PERCENTILES, NULL),
	[REPORT_SELF_P90] = DURATION("self-p90", "Self p90", STATS_PERCENTILES, NULL),
	[REPORT_SELF_P99] = DURATION("self-p99", "Self p99", STATS_PERCENTILES, NULL),
	[REPORT_TOTAL_MIN_TS] = TIMESTAMP("total-min-ts", "Total min ts"),
	[REPORT_TOTAL_MAX_TS] = TIMESTAMP("total-max-ts", "Total max ts"),
	[REPORT_SELF_MIN_TS] = TIMESTAMP("self-min-ts", "Self min ts"),
	[REPORT_SELF_MAX_TS] = TIMESTAMP("self-max-ts", "Self max ts"),
	[REPORT_ON_CPU] = DURATION("on-cpu", "On CPU", STATS_OFF_CPU, NULL),
	[REPORT_OFF_CPU] = DURATION("off-cpu", "Off CPU", STATS_OFF_CPU, NULL),
};

static const struct field task_columns[TASK_FIELDS] = {
	[TASK_TOTAL] = DURATION("total", "Total time", 0, NULL),
	[TASK_SELF] = DURATION("self", "Self time", 0, NULL),
	[TASK_ON_CPU] = DURATION("on-cpu", "On CPU", STATS_OFF_CPU, NULL),
	[TASK_OFF_CPU] = DURATION("off-cpu", "Off CPU", STATS_OFF_CPU, NULL),
	[TASK_TID] = NUMBER("tid", "TID", 6, NULL),
	[TASK_CALLS] = NUMBER("func", "Num funcs", 10, "call"),
};

const struct field_set report_fields = {function_columns, REPORT_FIELDS, "func"};
const struct field_set task_fields = {task_columns, TASK_FIELDS, "name"};

/* Where the figures of one spread go. */
struct spread_fields {
	enum report_field avg, min, max, min_ts, max_ts, stdv, stddev, p50, p90, p99;
};

#define SPREAD_FIELDS(of)                                                                       \
	{                                                                                       \
		of##_AVG, of##_MIN, of##_MAX, of##_MIN_TS, of##_MAX_TS, of##_STDV, of##_STDDEV, \
			of##_P50, of##_P90, of##_P99                                            \
	}

static void fill_spread(uint64_t *values, const struct spread_fields *at,
			const struct spread *spread, unsigned int details)
{
	if (!spread->count)
		return;
	values[at->avg] = spread_mean(spread);
	values[at->min] = spread->min;
	values[at->max] = spread->max;
	values[at->min_ts] = spread->min_time;
	values[at->max_ts] = spread->max_time;
	if (details & STATS_DEVIATION) {
		double deviation = spread_deviation(spread);

		values[at->stddev] = llround(deviation);
		values[at->stdv] =
			spread->sum ? llround(10000 * deviation / spread->running_mean) : 0;
	}
	if (details & STATS_PERCENTILES) {
		values[at->p50] = spread_percentile(spread, 50);
		values[at->p90] = spread_percentile(spread, 90);
		values[at->p99] = spread_percentile(spread, 99);
	}
}

static uint64_t *add_row(struct table *table, const char *name,
			 const struct trace_function *function)
{
	struct table_row *row = vector_add(&table->rows);

	row->name = name;
	row->module = NULL;
	row->function = function;
	for (size_t i = 0; i < ARRAY_SIZE(row->values); i++)
		row->values[i] = NO_VALUE;
	return row->values;
}

void table_init_functions(struct table *table, const struct function_stats *stats)
{
	static const struct spread_fields of_total = SPREAD_FIELDS(REPORT_TOTAL);
	static const struct spread_fields of_self = SPREAD_FIELDS(REPORT_SELF);

	*table = (struct table){.fields = &report_fields};
	for (size_t i = 0; i < stats->sums.count; i++) {
		const struct function_sums *sums = &stats->sums.items[i];

		if (sums->function == NO_ID)
			continue;
		const struct trace_function *function =
			&stats->trace->functions.items[sums->function];
		uint64_t *values = add_row(table, function->name, function);

		values[REPORT_TOTAL] = sums->total;
		values[REPORT_SELF] = sums->self;
		values[REPORT_CALLS] = sums->calls;
		values[REPORT_SIZE] = function->size;
		values[REPORT_ADDRESS] = function_address(stats->trace, sums->function);
		vector_last(&table->rows)->module =
			stats->trace->modules.items[function->module].name;
		if (stats->weights.count) {
			values[REPORT_INSTRUCTIONS] = stats->weights.items[i].instructions;
			values[REPORT_BRANCHES] = stats->weights.items[i].branches;
		}
		if (stats->off_cpu) {
			values[REPORT_OFF_CPU] = MIN(
				stats->off_cpu->functions[function->name_id].total, sums->total);
			values[REPORT_ON_CPU] = sums->total - values[REPORT_OFF_CPU];
		}
		if (!stats->details)
			continue;
		fill_spread(values, &of_total, &stats->spreads.items[i].total, stats->details);
		fill_spread(values, &of_self, &stats->spreads.items[i].self, stats->details);
	}
}

void table_init_tasks(struct table *table, const struct task_stats *stats)
{
	*table = (struct table){.fields = &task_fields};
	for (size_t i = 0; i < stats->tasks.count; i++) {
		const struct trace_thread *thread = &stats->trace->threads.items[i];
		const struct task_sums *task = &stats->tasks.items[i];

		if (!task->calls && !task->total)
			continue;
		uint64_t *values = add_row(table, thread->name, NULL);

		values[TASK_TOTAL] = task->total;
		values[TASK_SELF] = task->self;
		values[TASK_TID] = (uint32_t)thread->tid;
		values[TASK_CALLS] = task->calls;
		if (!trace_has_scheduling(stats->trace))
			continue;
		values[TASK_OFF_CPU] = MIN(task->off_cpu, task->self);
		values[TASK_ON_CPU] = task->self - values[TASK_OFF_CPU];
		values[TASK_SELF] -= MIN(task->blocked, task->self);
	}
}

void table_deinit(struct table *table)
{
	vector_deinit(&table->rows);
}

static int compare_by(const struct field_set *fields, unsigned int key, const struct table_row *a,
		      const struct table_row *b)
{
	if (key == SORT_BY_NAME)
		return strcmp(a->name, b->name);
	if (fields->fields[key].type == FIELD_TEXT)
		return strcmp(a->module, b->module);
	return field_compare(&fields->fields[key], a->values[key], b->values[key]);
}

int table_row_compare(const struct field_set *fields, const struct sort_keys *keys,
		      const struct table_row *a, const struct table_row *b)
{
	for (unsigned int i = 0; i < keys->count; i++) {
		int order = compare_by(fields, keys->keys[i], a, b);

		if (order)
			return order;
	}
	return strcmp(a->name, b->name);
}

struct row_order {
	const struct field_set *fields;
	const struct sort_keys *keys;
};

static int compare_rows(const void *a, const void *b, void *context)
{
	const struct row_order *order = context;

	return table_row_compare(order->fields, order->keys, a, b);
}

void table_sort(struct table *table, const struct sort_keys *keys)
{
	vector_sort_with(&table->rows, compare_rows, &(struct row_order){table->fields, keys});
}
