#include "utils/analysis/function_stats.h"

#include <math.h>

struct open_calls {
	uint32_t *name_ids; /* by function: a copy that is dense in the cache */
	uint32_t counts[];  /* by name_id */
};

uint64_t spread_mean(const struct spread *spread)
{
	return spread->count ? (uint64_t)(spread->sum / spread->count) : 0;
}

double spread_deviation(const struct spread *spread)
{
	return spread->count ? sqrt(spread->squared_distances / (double)spread->count) : 0;
}

uint64_t spread_percentile(const struct spread *spread, unsigned int percent)
{
	uint64_t rank = (spread->count * percent + 99) / 100;

	if (rank >= spread->count)
		return spread->max;
	if (rank <= 1)
		return spread->min;
	uint64_t value = histogram_value_at(&spread->histogram, rank);

	return MIN(MAX(value, spread->min), spread->max);
}

static inline void spread_add(struct spread *spread, unsigned int details, uint64_t value,
			      uint64_t start_time)
{
	if (value < spread->min || !spread->count) {
		spread->min = value;
		spread->min_time = start_time;
	}
	if (value > spread->max || !spread->count) {
		spread->max = value;
		spread->max_time = start_time;
	}
	spread->count++;
	spread->sum += value;
	if (details & STATS_DEVIATION) {
		double distance = (double)value - spread->running_mean;

		spread->running_mean += distance / (double)spread->count;
		spread->squared_distances += distance * ((double)value - spread->running_mean);
	}
	if (details & STATS_PERCENTILES)
		histogram_add(&spread->histogram, value);
}

void function_stats_init(struct function_stats *stats, const struct trace *trace,
			 unsigned int details)
{
	size_t name_count = trace->names.count;

	*stats = (struct function_stats){.trace = trace, .details = details};
	vector_extend_to(&stats->sums, name_count);
	vector_for_each(sums, &stats->sums)
		sums->function = NO_ID;
	if (details)
		vector_extend_to(&stats->spreads, name_count);
	stats->open = xcalloc(1, sizeof(*stats->open) + name_count * sizeof(uint32_t));
	stats->open->name_ids = xcalloc(trace->functions.count + 1, sizeof(uint32_t));
	for (size_t i = 0; i < trace->functions.count; i++)
		stats->open->name_ids[i] = trace->functions.items[i].name_id;
}

void function_stats_deinit(struct function_stats *stats)
{
	vector_for_each(spreads, &stats->spreads) {
		histogram_deinit(&spreads->total.histogram);
		histogram_deinit(&spreads->self.histogram);
	}
	vector_deinit(&stats->spreads);
	vector_deinit(&stats->sums);
	if (stats->open)
		free(stats->open->name_ids);
	free(TAKE(stats->open));
}

/* Entries and exits alternate unpredictably, so both take one path, without a branch. */
static void add_sums(struct function_stats *stats, const struct batch *batch)
{
	const struct event *end = batch->events + batch->count;
	const uint32_t *name_ids = stats->open->name_ids;
	struct function_sums *all_sums = stats->sums.items;
	uint32_t *open_counts = stats->open->counts;

	for (const struct event *event = batch->events; event < end; event++) {
		if (UNLIKELY(event->kind > EVENT_EXIT))
			continue;
		uint32_t name_id = name_ids[event->function];
		struct function_sums *sums = &all_sums[name_id];
		uint64_t is_exit = event->kind == EVENT_EXIT;
		uint32_t still_open = open_counts[name_id] + 1 - 2 * is_exit;

		open_counts[name_id] = still_open;
		sums->calls += is_exit & !(event->flags & EVENT_INHERITED);
		sums->self += event->self & -is_exit;
		sums->total += event->duration & -(uint64_t)!still_open;
		if (UNLIKELY(sums->function == NO_ID))
			sums->function = event->function;
	}
}

static void add_spreads(struct function_stats *stats, const struct batch *batch)
{
	const struct event *end = batch->events + batch->count;

	for (const struct event *event = batch->events; event < end; event++) {
		if (event->kind != EVENT_EXIT || event->flags & EVENT_INHERITED)
			continue;
		struct function_spreads *spreads =
			&stats->spreads.items[stats->open->name_ids[event->function]];
		uint64_t start_time = event->time - event->duration;

		spread_add(&spreads->total, stats->details, event->duration, start_time);
		spread_add(&spreads->self, stats->details, event->self, start_time);
	}
}

void function_stats_add(struct function_stats *stats, const struct batch *batch)
{
	if (!batch->count)
		return;
	add_sums(stats, batch);
	if (stats->details)
		add_spreads(stats, batch);
}

static bool take_batch(void *stats, const struct batch *batch)
{
	function_stats_add(stats, batch);
	return true;
}

static void add_part(struct function_stats *stats, const struct function_stats *part)
{
	for (size_t i = 0; i < stats->sums.count; i++) {
		struct function_sums *sums = &stats->sums.items[i];
		const struct function_sums *more = &part->sums.items[i];

		sums->calls += more->calls;
		sums->total += more->total;
		sums->self += more->self;
		if (sums->function == NO_ID)
			sums->function = more->function;
	}
}

struct error *function_stats_read(struct function_stats *stats, const struct reader *reader)
{
	/* Spreads need whole calls, and parts split some. */
	if (stats->details)
		return reader_by_stream(reader, take_batch, stats);

	struct function_stats parts[READER_MAX_PARTS];
	void *contexts[READER_MAX_PARTS] = {stats};
	size_t count = reader_part_count(reader);

	for (size_t i = 1; i < count; i++) {
		function_stats_init(&parts[i], stats->trace, 0);
		contexts[i] = &parts[i];
	}
	struct error *error = reader_in_parts(reader, take_batch, contexts, count);

	for (size_t i = 1; i < count; i++) {
		add_part(stats, &parts[i]);
		function_stats_deinit(&parts[i]);
	}
	return error;
}
