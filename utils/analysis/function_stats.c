#include "utils/analysis/function_stats.h"

#include <math.h>

#include "utils/analysis/summation.h"

struct open_calls {
	bool is_in_parts;
	call_pieces pieces;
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

/* Of equal extremes the one that began first is kept, in whatever order they come. */
static inline void offer_min(struct spread *spread, uint64_t value, uint64_t start_time)
{
	if (spread->count && LIKELY(value >= spread->min + (start_time < spread->min_time)))
		return;
	spread->min = value;
	spread->min_time = start_time;
}

static inline void offer_max(struct spread *spread, uint64_t value, uint64_t start_time)
{
	if (spread->count && LIKELY(value + (start_time < spread->max_time) <= spread->max))
		return;
	spread->max = value;
	spread->max_time = start_time;
}

static inline void spread_add(struct spread *spread, unsigned int details, uint64_t value,
			      uint64_t start_time)
{
	offer_min(spread, value, start_time);
	offer_max(spread, value, start_time);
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

static void spread_merge(struct spread *spread, const struct spread *other)
{
	if (!other->count)
		return;
	double distance = other->running_mean - spread->running_mean;
	double share = (double)other->count / (double)(spread->count + other->count);

	offer_min(spread, other->min, other->min_time);
	offer_max(spread, other->max, other->max_time);
	spread->squared_distances +=
		other->squared_distances + distance * distance * (double)spread->count * share;
	spread->running_mean += distance * share;
	spread->count += other->count;
	spread->sum += other->sum;
	histogram_merge(&spread->histogram, &other->histogram);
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
	if (!stats->open)
		return;
	vector_deinit(&stats->open->pieces);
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

static inline void add_call(struct function_stats *stats, const struct event *exit)
{
	struct function_spreads *spreads =
		&stats->spreads.items[stats->open->name_ids[exit->function]];
	uint64_t start_time = exit->time - exit->duration;

	spread_add(&spreads->total, stats->details, exit->duration, start_time);
	spread_add(&spreads->self, stats->details, exit->self, start_time);
}

static void add_spreads(struct function_stats *stats, const struct batch *batch)
{
	const struct event *end = batch->events + batch->count;

	for (const struct event *event = batch->events; event < end; event++) {
		if (event->kind != EVENT_EXIT)
			continue;
		if (UNLIKELY(may_be_piece(event)) && stats->open->is_in_parts)
			*vector_add(&stats->open->pieces) =
				(struct call_piece){*event, batch->stream, 0};
		else if (!(event->flags & EVENT_INHERITED))
			add_call(stats, event);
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

static void *create_part(const void *whole)
{
	const struct function_stats *stats = whole;
	struct function_stats *part = xcalloc(1, sizeof(*part));

	function_stats_init(part, stats->trace, stats->details);
	part->open->is_in_parts = true;
	return part;
}

static void absorb_part(void *whole, void *context)
{
	AUTO_FREE struct function_stats *part = context;
	struct function_stats *stats = whole;

	for (size_t i = 0; i < stats->sums.count; i++) {
		struct function_sums *sums = &stats->sums.items[i];
		const struct function_sums *more = &part->sums.items[i];

		sums->calls += more->calls;
		sums->total += more->total;
		sums->self += more->self;
		if (sums->function == NO_ID)
			sums->function = more->function;
	}
	for (size_t i = 0; i < stats->spreads.count; i++) {
		spread_merge(&stats->spreads.items[i].total, &part->spreads.items[i].total);
		spread_merge(&stats->spreads.items[i].self, &part->spreads.items[i].self);
	}
	vector_for_each(piece, &part->open->pieces)
		vector_push(&stats->open->pieces, *piece);
	function_stats_deinit(part);
}

struct error *function_stats_read(struct function_stats *stats, const struct reader *reader)
{
	/* Histograms take a few KB for each function, in each part. */
	const struct summation summation = {create_part, take_batch, absorb_part,
					    stats->details & STATS_PERCENTILES ? FEW_PARTS
									       : READER_MAX_PARTS};

	stats->open->is_in_parts = true;
	TRY(summation_run(&summation, reader, stats));
	call_pieces_join(&stats->open->pieces);
	vector_for_each(call, &stats->open->pieces)
		add_call(stats, &call->exit);
	return NULL;
}
