#include "utils/analysis/function_stats.h"

#include "utils/analysis/functions.h"
#include "utils/analysis/summation.h"
#include "utils/trace/plain_run.h"

struct open_calls {
	bool is_in_parts;
	call_pieces pieces;
	VECTOR(uint64_t) starts; /* by depth, for spreads */
	uint32_t *name_ids;      /* by function: a copy that is dense in the cache */
};

void function_stats_init(struct function_stats *stats, const struct trace *trace,
			 unsigned int details)
{
	size_t name_count = details & STATS_APART ? trace->functions.count : trace->names.count;

	*stats = (struct function_stats){
		.trace = trace,
		.asked = details,
		.details = details & ~(STATS_OFF_CPU | STATS_WEIGHTS | STATS_APART),
		.stubs = details & STATS_WEIGHTS ? function_of_stubs(trace) : NO_ID,
	};
	if (details & STATS_WEIGHTS)
		vector_extend_to(&stats->weights, name_count);
	if (details & STATS_OFF_CPU && trace_has_scheduling(trace))
		stats->off_cpu = off_cpu_stats_create(trace);
	vector_extend_to(&stats->sums, name_count);
	vector_for_each(sums, &stats->sums)
		sums->function = NO_ID;
	if (stats->details)
		vector_extend_to(&stats->spreads, name_count);
	stats->open = xcalloc(1, sizeof(*stats->open));
	stats->open->name_ids = xcalloc(trace->functions.count + 1, sizeof(uint32_t));
	for (size_t i = 0; i < trace->functions.count; i++)
		stats->open->name_ids[i] =
			details & STATS_APART ? i : trace->functions.items[i].name_id;
}

void function_stats_deinit(struct function_stats *stats)
{
	vector_for_each(spreads, &stats->spreads) {
		histogram_deinit(&spreads->total.histogram);
		histogram_deinit(&spreads->self.histogram);
	}
	vector_deinit(&stats->spreads);
	vector_deinit(&stats->weights);
	vector_deinit(&stats->sums);
	free(TAKE(stats->off_cpu));
	if (!stats->open)
		return;
	vector_deinit(&stats->open->pieces);
	vector_deinit(&stats->open->starts);
	free(stats->open->name_ids);
	free(TAKE(stats->open));
}

/* A copy of what the inner loop needs, which the compiler can keep in registers. */
struct adder {
	const uint32_t *name_ids;
	struct function_sums *sums;
	uint64_t *starts;
	struct function_stats *stats;
};

static inline struct adder adder_of(struct function_stats *stats)
{
	return (struct adder){stats->open->name_ids, stats->sums.items, stats->open->starts.items,
			      stats};
}

static ALWAYS_INLINE void add_to_sums(void *context, const struct event *event)
{
	const struct adder *adder = context;
	struct function_sums *sums = &adder->sums[adder->name_ids[event->function]];

	if (event->kind == EVENT_ENTRY) {
		if (UNLIKELY(sums->function == NO_ID))
			sums->function = event->function;
		sums->open++;
		return;
	}
	sums->calls += !(event->flags & EVENT_INHERITED);
	sums->self += event->self;
	sums->total += --sums->open ? 0 : event->duration;
}

static void add_sums(struct function_stats *stats, const struct batch *batch)
{
	const struct event *end = batch->events + batch->count;
	struct adder adder = adder_of(stats);

	for (const struct event *event = batch->events; event < end; event++)
		if (LIKELY(event->kind <= EVENT_EXIT))
			add_to_sums(&adder, event);
}

static ALWAYS_INLINE void add_call(struct function_stats *stats, const struct event *exit,
				   uint64_t start)
{
	struct function_spreads *spreads =
		&stats->spreads.items[stats->open->name_ids[exit->function]];

	spread_add(&spreads->total, stats->details, exit->duration, start);
	spread_add(&spreads->self, stats->details, exit->self, start);
}

static inline void add_exit(struct function_stats *stats, uint32_t stream, const struct event *exit)
{
	uint64_t start = stats->open->starts.items[exit->depth];

	if (UNLIKELY(may_be_piece(exit)) && stats->open->is_in_parts)
		*vector_add(&stats->open->pieces) = (struct call_piece){*exit, stream, 0, start};
	else if (!(exit->flags & EVENT_INHERITED))
		add_call(stats, exit, start);
}

static void add_spreads(struct function_stats *stats, const struct batch *batch)
{
	const struct event *end = batch->events + batch->count;

	vector_extend_to(&stats->open->starts, batch->events->depth + batch->count + 1);
	for (const struct event *event = batch->events; event < end; event++) {
		if (event->kind == EVENT_ENTRY)
			stats->open->starts.items[event->depth] = event->time;
		else if (event->kind == EVENT_EXIT)
			add_exit(stats, batch->stream, event);
	}
}

static void add_weight(struct function_stats *stats, uint32_t function, uint64_t instructions,
		       uint64_t branches)
{
	uint32_t name_id = stats->open->name_ids[function];

	stats->weights.items[name_id].instructions += instructions;
	stats->weights.items[name_id].branches += branches;
	if (stats->sums.items[name_id].function == NO_ID)
		stats->sums.items[name_id].function = function;
}

static void add_weights(struct function_stats *stats, const struct batch *batch)
{
	const struct event *end = batch->events + batch->count;

	for (const struct event *event = batch->events; event < end; event++) {
		struct weights weights = event_weights(event);

		if (event->flags & EVENT_WEIGHTED)
			add_weight(stats, event->function, weights.instructions, weights.branches);
		if (weights.stub_instructions && stats->stubs != NO_ID)
			add_weight(stats, stats->stubs, weights.stub_instructions,
				   weights.stub_branches);
	}
}

void function_stats_add(struct function_stats *stats, const struct batch *batch)
{
	if (!batch->count)
		return;
	add_sums(stats, batch);
	if (stats->off_cpu)
		off_cpu_stats_add(stats->off_cpu, batch);
	if (stats->details)
		add_spreads(stats, batch);
	if (stats->weights.count)
		add_weights(stats, batch);
}

static bool take_batch(void *stats, const struct batch *batch)
{
	function_stats_add(stats, batch);
	return true;
}

static ALWAYS_INLINE void add_to_sums_and_spreads(void *context, const struct event *event)
{
	const struct adder *adder = context;

	add_to_sums(context, event);
	if (event->kind == EVENT_ENTRY)
		adder->starts[event->depth] = event->time;
	else
		add_call(adder->stats, event, adder->starts[event->depth]);
}

static size_t take_run(void *context, uint32_t stream, struct decoder *decoder, size_t most)
{
	struct adder adder = adder_of(context);

	(void)stream;
	return plain_run(decoder, most, add_to_sums, &adder);
}

static size_t take_detailed_run(void *context, uint32_t stream, struct decoder *decoder,
				size_t most)
{
	struct function_stats *stats = context;

	vector_extend_to(&stats->open->starts, decoder_depth(decoder) + most);

	struct adder adder = adder_of(stats);

	(void)stream;
	return plain_run(decoder, most, add_to_sums_and_spreads, &adder);
}

static void *create_part(const void *whole)
{
	const struct function_stats *stats = whole;
	struct function_stats *part = xcalloc(1, sizeof(*part));

	function_stats_init(part, stats->trace, stats->asked);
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
	for (size_t i = 0; i < stats->weights.count; i++) {
		stats->weights.items[i].instructions += part->weights.items[i].instructions;
		stats->weights.items[i].branches += part->weights.items[i].branches;
	}
	for (size_t i = 0; i < stats->spreads.count; i++) {
		spread_merge(&stats->spreads.items[i].total, &part->spreads.items[i].total);
		spread_merge(&stats->spreads.items[i].self, &part->spreads.items[i].self);
	}
	if (stats->off_cpu)
		off_cpu_stats_absorb(stats->off_cpu, part->off_cpu);
	vector_for_each(piece, &part->open->pieces)
		vector_push(&stats->open->pieces, *piece);
	function_stats_deinit(part);
}

static void add_counted_calls(struct function_stats *stats)
{
	vector_for_each(edge, &stats->trace->edges.all) {
		struct function_sums *sums =
			&stats->sums.items[stats->open->name_ids[edge->callee]];

		sums->calls += edge->count;
		sums->function = MIN(sums->function, edge->callee);
	}
}

struct error *function_stats_read(struct function_stats *stats, const struct reader *reader)
{
	const struct summation summation = {
		.create_part = create_part,
		.take = take_batch,
		.absorb_part = absorb_part,
		/* Histograms take a few KB for each function, in each part. */
		.max_parts = stats->details & STATS_PERCENTILES ? FEW_PARTS : READER_MAX_PARTS,
		.shortcut = stats->off_cpu   ? NULL
			    : stats->details ? take_detailed_run
					     : take_run,
	};

	stats->open->is_in_parts = true;
	TRY(summation_run(&summation, reader, stats));
	call_pieces_join(&stats->open->pieces);
	vector_for_each(call, &stats->open->pieces)
		add_call(stats, &call->exit, call->start);
	add_counted_calls(stats);
	return NULL;
}
