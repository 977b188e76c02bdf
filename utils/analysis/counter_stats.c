#include "utils/analysis/counter_stats.h"

#include <inttypes.h>
#include <math.h>

#include "utils/base/units.h"

/* Below these, tracing is a tenth or so of what is measured. */
#define SHORTEST_SOUND_CALL (10.0 * NS_PER_US)
#define SHORTEST_SOUND_INNER_CALL 250.0

struct source_sums {
	uint64_t calls; /* those that were measured */
	double coverage;
	int64_t values[MAX_COUNTERS];
};

struct function_counts {
	uint32_t open;
	unsigned int sources;
	uint64_t calls; /* the outermost ones */
	uint64_t total;
	uint64_t inner_calls;
	struct source_sums *sums; /* by source; NULL until it has a reading */
};

struct counter_stats {
	const struct trace *trace;
	VECTOR(uint32_t) stack; /* of name ids */
	uint64_t entries;
	struct function_counts functions[]; /* by name_id */
};

struct counter_stats *counter_stats_create(const struct trace *trace)
{
	struct counter_stats *stats =
		xcalloc(1, sizeof(*stats) + trace->names.count * sizeof(struct function_counts));

	stats->trace = trace;
	return stats;
}

void counter_stats_destroy(struct counter_stats *stats)
{
	if (!stats)
		return;
	for (size_t i = 0; i < stats->trace->names.count; i++)
		free(stats->functions[i].sums);
	vector_deinit(&stats->stack);
	free(stats);
}

static void enter(struct counter_stats *stats, const struct event *entry)
{
	uint32_t name_id = stats->trace->functions.items[entry->function].name_id;
	struct function_counts *counts = &stats->functions[name_id];

	vector_push(&stats->stack, name_id);
	stats->entries++;
	if (counts->open++)
		return;
	counts->calls += !(entry->flags & EVENT_INHERITED);
	counts->inner_calls -= stats->entries;
}

static void leave(struct counter_stats *stats, const struct event *exit)
{
	struct function_counts *counts =
		&stats->functions[stats->stack.items[--stats->stack.count]];

	if (--counts->open)
		return;
	counts->total += exit->duration;
	counts->inner_calls += stats->entries;
}

static void add_reading(struct function_counts *counts, const struct reading *reading)
{
	counts->sums = counts->sums ?: xcalloc(COUNTER_SOURCES, sizeof(*counts->sums));
	counts->sources |= COUNTER_BIT(reading->source);
	if (!reading->is_change || reading->state != READING_TAKEN || counts->open > 1)
		return;

	struct source_sums *sums = &counts->sums[reading->source];

	sums->calls++;
	sums->coverage += (double)reading->coverage / FULL_COVERAGE;
	for (size_t i = 0; i < MAX_COUNTERS; i++)
		sums->values[i] = (int64_t)((uint64_t)sums->values[i] + reading->values[i]);
}

bool counter_stats_add(void *context, const struct batch *batch)
{
	struct counter_stats *stats = context;
	struct reading reading;

	for (size_t i = 0; i < batch->count; i++) {
		const struct event *event = &batch->events[i];

		if (event->kind == EVENT_ENTRY)
			enter(stats, event);
		else if (stats->stack.count && event->kind == EVENT_EXIT)
			leave(stats, event);
		else if (stats->stack.count && reading_decode(event, &reading))
			add_reading(&stats->functions[*vector_last(&stats->stack)], &reading);
	}
	return true;
}

static void fill_row(struct counter_row *row, const struct function_counts *counts)
{
	double *figures = row->figures;
	uint64_t measured = counts->calls;

	for (size_t i = 0; i < COUNTER_FIELDS; i++)
		figures[i] = NAN;
	for (enum counter_source source = 0; source < COUNTER_SOURCES; source++) {
		const struct source_sums *sums = &counts->sums[source];

		if (!(row->sources & COUNTER_BIT(source)))
			continue;
		measured = MIN(measured, sums->calls);
		if (!sums->calls)
			continue;
		counter_figures(source, sums->values, figures);
		figures[COUNTER_COVERAGE] =
			fmin(figures[COUNTER_COVERAGE], 100 * sums->coverage / (double)sums->calls);
	}
	figures[COUNTER_TOTAL] = (double)counts->total;
	figures[COUNTER_CALLS] = (double)counts->calls;
	figures[COUNTER_MISSING] = (double)(counts->calls - measured);
}

void counter_stats_rows(const struct counter_stats *stats, unsigned int sources, counter_rows *rows)
{
	const struct trace *trace = stats->trace;

	for (uint32_t name_id = 0; name_id < trace->names.count; name_id++) {
		const struct function_counts *counts = &stats->functions[name_id];
		struct counter_row row = {
			.name_id = name_id,
			.function = trace_function_named(trace, name_id),
			.sources = counts->sources & sources,
			.inner_calls = counts->inner_calls,
		};

		if (!row.sources)
			continue;
		fill_row(&row, counts);
		vector_push(rows, row);
	}
}

static double rank_of(double figure)
{
	return isnan(figure) ? -INFINITY : figure;
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct counter_row *a = left;
	const struct counter_row *b = right;
	const struct sort_keys *keys = context;
	int order = 0;

	for (size_t i = 0; !order && i < keys->count && keys->keys[i] != SORT_BY_NAME; i++)
		order = COMPARE(rank_of(b->figures[keys->keys[i]]),
				rank_of(a->figures[keys->keys[i]]));
	return order ?: strcmp(a->function->name, b->function->name);
}

void counter_rows_sort(counter_rows *rows, const struct sort_keys *keys)
{
	vector_sort_with(rows, compare_rows, (void *)keys);
}

void counter_row_describe_doubts(const struct counter_row *row, string_vector *sentences)
{
	const double *figures = row->figures;

	if (figures[COUNTER_MISSING] > 0)
		vector_push(sentences, xasprintf("%.0f of %.0f calls could not be measured",
						 figures[COUNTER_MISSING], figures[COUNTER_CALLS]));
	if (isnan(figures[COUNTER_TOPDOWN])) {
		if (!isnan(figures[COUNTER_COVERAGE]))
			vector_push(sentences,
				    xstrdup("the slots that were counted do not add up"));
		return;
	}
	if (figures[COUNTER_COVERAGE] < 100)
		vector_push(sentences,
			    xasprintf("the PMU was shared, and counted %.2f%% of the time",
				      figures[COUNTER_COVERAGE]));
	if (figures[COUNTER_TOTAL] < figures[COUNTER_CALLS] * SHORTEST_SOUND_CALL)
		vector_push(sentences, xstrdup("its calls are so short that reading the counters "
					       "distorts them; measure a caller"));
	else if (figures[COUNTER_TOTAL] < (double)row->inner_calls * SHORTEST_SOUND_INNER_CALL)
		vector_push(sentences,
			    xasprintf("the hooks of %" PRIu64 " short calls inside it are measured "
				      "too; leave those uninstrumented",
				      row->inner_calls));
}
