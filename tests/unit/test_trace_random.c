/* Random traces, compared with a model that works out each event in the plainest way. */
#include <malloc.h>
#include <stdio.h>

#include "tests/unit/trace_checks.h"
#include "utils/trace/plain_run.h"

#define THREADS 3
#define PAYLOAD_POOL 70000

struct model_call {
	struct event entry;
	uint64_t not_self;
	uint64_t paused;
};

struct model_stream {
	VECTOR(struct event) events; /* as the reader must give them */
	VECTOR(struct model_call) open;
	uint64_t time;
	uint32_t thread;
	bool is_suspended;
	size_t written;
	size_t compared;
};

struct shape {
	size_t events;
	uint32_t functions;
	uint32_t oddity; /* one event in this many is not plain */
	size_t usual_depth;
	size_t longest_run; /* of one stream */
	uint32_t runs_per_flush;
};

struct model {
	uint64_t random;
	struct shape shape;
	struct trace_builder *builder;
	struct model_stream streams[2 * THREADS]; /* threads, then fibers */
	uint8_t payloads[PAYLOAD_POOL];
};

static uint64_t below(struct model *model, uint64_t limit)
{
	return random_below(&model->random, limit);
}

static bool is_odd(struct model *model)
{
	return below(model, model->shape.oddity) == 0;
}

static void model_add(struct model_stream *stream, struct event event)
{
	if (stream->is_suspended && stream->open.count)
		vector_last(&stream->open)->not_self += event.time - stream->time;
	if (is_pause(&event)) {
		event.self = event.duration;
		vector_for_each(call, &stream->open)
			call->paused += event.duration;
	}
	stream->time = event.time;
	stream->is_suspended = event.kind == EVENT_SUSPEND;
	if (event.kind == EVENT_RESUME)
		stream->thread = event.thread;
	event.thread = stream->thread;
	if (event.kind == EVENT_EXIT) {
		const struct model_call *call = &stream->open.items[--stream->open.count];

		event.function = call->entry.function;
		event.flags |= call->entry.flags;
		event.duration = event.time - call->entry.time - call->paused;
		event.self = event.duration - call->not_self;
		if (stream->open.count)
			vector_last(&stream->open)->not_self += event.duration;
	}
	event.depth = stream->open.count;
	if (event.kind == EVENT_ENTRY)
		vector_push(&stream->open, (struct model_call){.entry = event});
	vector_push(&stream->events, event);
}

static struct event invent(struct model *model, const struct model_stream *stream, bool is_fiber)
{
	uint64_t ticks = is_odd(model) ? below(model, 1ULL << below(model, 36)) : below(model, 6);
	uint64_t exit_percent = stream->open.count > model->shape.usual_depth ? 60 : 35;
	struct event event = {.time = stream->time + ticks * TRACE_CLOCK_STEP};

	if (stream->is_suspended) {
		event.kind = EVENT_RESUME;
		event.thread = below(model, THREADS);
		return event;
	}
	if (is_fiber && is_odd(model)) {
		event.kind = EVENT_SUSPEND;
		return event;
	}
	if (is_odd(model)) {
		event.payload = model->payloads + below(model, PAYLOAD_POOL - UINT16_MAX - 16);
		event.payload_size = below(model, 300) ? 1 + below(model, 20) : UINT16_MAX;
	}
	if (is_odd(model)) {
		event.kind = EVENT_MARK;
		event.function = MARK_WAIT;
		event.duration = below(model, event.time - stream->time + 1);
	} else if (is_odd(model)) {
		event.kind = EVENT_MARK;
		event.function = 2 + below(model, 1000);
		event.duration = below(model, UINT64_MAX);
	} else if (stream->open.count && below(model, 100) < exit_percent) {
		event.kind = EVENT_EXIT;
		event.flags = is_odd(model) ? EVENT_UNWOUND : 0;
		event.flags |= event.payload && below(model, 2) ? EVENT_WEIGHTED : 0;
	} else {
		event.function = below(model, model->shape.functions);
		event.flags = is_odd(model) ? EVENT_INHERITED : 0;
	}
	return event;
}

static void write_run(struct model *model, size_t id, size_t count)
{
	struct model_stream *stream = &model->streams[id];

	for (size_t i = 0; i < count; i++)
		model_add(stream, invent(model, stream, id >= THREADS));
	stream_writer_append(model->builder->streams.items[id],
			     stream->events.items + stream->written, count);
	stream->written += count;
}

static struct model *model_create(uint64_t seed, struct shape shape)
{
	struct model *model = xcalloc(1, sizeof(*model));

	model->random = seed;
	model->shape = shape;
	model->builder = builder_create();
	for (size_t i = 0; i < PAYLOAD_POOL; i++)
		model->payloads[i] = below(model, 256);
	for (size_t i = 0; i < shape.functions; i++)
		builder_add_function(model->builder, &(struct trace_function){.symbol = "f"});
	for (uint32_t id = 0; id < 2 * THREADS; id++) {
		model->streams[id].thread = id % THREADS;
		if (id < THREADS)
			builder_thread(model->builder, 1 + id, "thread");
		else
			builder_fiber(model->builder, id % THREADS);
	}
	for (size_t done = 0, count; done < shape.events; done += count) {
		count = 1 + below(model, shape.longest_run);
		write_run(model, below(model, 2) ? 0 : below(model, 2 * THREADS), count);
		if (!below(model, shape.runs_per_flush))
			builder_flush(model->builder);
	}
	for (struct model_stream *stream = model->streams; stream < model->streams + 2 * THREADS;
	     stream++)
		while (stream->open.count)
			model_add(stream, (struct event){.kind = EVENT_EXIT,
							 .time = stream->time,
							 .flags = EVENT_UNFINISHED});
	return model;
}

static void model_destroy(struct model *model)
{
	for (size_t id = 0; id < 2 * THREADS; id++) {
		vector_deinit(&model->streams[id].events);
		vector_deinit(&model->streams[id].open);
	}
	builder_destroy(model->builder);
	free(model);
}

static bool is_same(const struct event *a, const struct event *b)
{
	return a->time == b->time && a->duration == b->duration && a->self == b->self &&
	       a->function == b->function && a->depth == b->depth && a->thread == b->thread &&
	       a->kind == b->kind && a->flags == b->flags && a->payload_size == b->payload_size &&
	       (!a->payload_size || memcmp(a->payload, b->payload, a->payload_size) == 0) &&
	       event_weights(a).instructions == event_weights(b).instructions &&
	       event_weights(a).branches == event_weights(b).branches;
}

static bool compare_batch(void *context, const struct batch *batch)
{
	struct model_stream *stream = &((struct model *)context)->streams[batch->stream];

	assert_true(stream->compared + batch->count <= stream->events.count);
	for (size_t i = 0; i < batch->count; i++)
		assert_true(is_same(&batch->events[i], &stream->events.items[stream->compared++]));
	return true;
}

static void assert_all_compared(struct model *model)
{
	for (size_t id = 0; id < 2 * THREADS; id++) {
		assert_int_equal(model->streams[id].compared, model->streams[id].events.count);
		model->streams[id].compared = 0;
	}
}

/* Sums that weigh each function differently, so that time given to the wrong one shows. */
static bool sum_batch(void *context, const struct batch *batch)
{
	uint64_t *sums = context;

	for (const struct event *event = batch->events; event < batch->events + batch->count;
	     event++) {
		if (event->kind != EVENT_EXIT)
			continue;
		sums[0] += (event->function + 1) * !(event->flags & EVENT_INHERITED);
		sums[1] += (event->function + 1) * event->duration;
		sums[2] += (event->function + 1) * event->self;
	}
	return true;
}

static void sum_event(void *sums, const struct event *event)
{
	sum_batch(sums, &(struct batch){.events = event, .count = 1});
}

static size_t sum_run(void *sums, uint32_t stream, struct decoder *decoder, size_t most)
{
	(void)stream;
	return plain_run(decoder, most, sum_event, sums);
}

static void assert_parts_add_up(const struct reader *reader, size_t count)
{
	struct reader hurried = *reader;
	uint64_t parts[READER_MAX_PARTS][3] = {0};
	void *contexts[READER_MAX_PARTS];
	uint64_t whole[3] = {0};

	for (size_t i = 0; i < count; i++)
		contexts[i] = parts[i];
	assert_no_error(reader_by_stream(reader, sum_batch, whole));
	hurried.shortcut = sum_run;
	assert_no_error(reader_in_parts(&hurried, sum_batch, contexts, count));
	for (size_t sum = 0; sum < 3; sum++) {
		for (size_t i = 0; i < count; i++)
			whole[sum] -= parts[i][sum];
		assert_int_equal(whole[sum], 0);
	}
}

static void assert_filtered_parts_add_up(struct model *model, struct trace *trace)
{
	const char *name = trace->functions.items[below(model, trace->functions.count)].name;
	uint64_t length = trace->end_time - trace->start_time;
	uint64_t from = below(model, length);
	AUTO_FREE char *range = xasprintf("%luns~%luns", from, from + below(model, length - from));
	const struct rule_text rules[] = {
		{RULE_RANGE, range, NULL}, {RULE_FILTER, name, NULL}, {RULE_NOTRACE, name, NULL},
		{RULE_HIDE, name, NULL},   {RULE_CALLER, name, NULL}, {RULE_TIME, "1us", NULL},
	};

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		struct filtered_reader filtered;

		filtered_reader_init(&filtered, trace, rules[i].option, rules[i].text);
		assert_parts_add_up(&filtered.reader, 2 + below(model, READER_MAX_PARTS - 1));
		filtered_reader_deinit(&filtered);
	}
}

static void digest_batch(uint64_t *digest, const struct batch *batch)
{
	for (const struct event *event = batch->events; event < batch->events + batch->count;
	     event++)
		if (event->kind <= EVENT_EXIT)
			*digest = *digest * 31 + event->time + event->self + event->function +
				  event->flags + event->thread;
}

static bool digest_first_stream(void *digest, const struct batch *batch)
{
	if (batch->stream == 0)
		digest_batch(digest, batch);
	return true;
}

/* A cursor from the first chunk does not seek. */
static void assert_seeking_changes_nothing(struct model *model, struct trace *trace)
{
	const struct model_stream *stream = &model->streams[0];
	size_t first = below(model, stream->events.count);
	size_t last = first + below(model, stream->events.count - first);
	AUTO_FREE char *range =
		xasprintf("%luns~%luns", stream->events.items[first].time - trace->start_time,
			  stream->events.items[last].time - trace->start_time + 5);
	struct filtered_reader filtered;
	uint64_t sought = 0;
	uint64_t walked = 0;
	struct batch batch;

	filtered_reader_init(&filtered, trace, RULE_RANGE, range);
	assert_no_error(reader_by_stream(&filtered.reader, digest_first_stream, &sought));
	struct cursor *cursor = cursor_create(&filtered.reader, 0, 0);
	while (cursor_next(cursor, &batch))
		digest_batch(&walked, &batch);
	cursor_destroy(cursor);
	assert_int_equal(sought, walked);
	filtered_reader_deinit(&filtered);
}

static void check_shape(size_t seeds, struct shape shape)
{
	const char *more = getenv("FTR_RANDOM_SEEDS");

	for (size_t seed = 0; seed < (more ? strtoul(more, NULL, 10) : seeds); seed++) {
		struct model *model = model_create(seed, shape);
		const struct reader reader = {.trace = builder_open(model->builder)};

		assert_no_error(reader_by_stream(&reader, compare_batch, model));
		assert_all_compared(model);
		assert_no_error(reader_by_time(&reader, compare_batch, model));
		assert_all_compared(model);
		assert_reads_soundly(&reader);
		assert_parts_add_up(&reader, 2 + below(model, READER_MAX_PARTS - 1));
		assert_filtered_parts_add_up(model, reader.trace);
		for (size_t i = 0; i < 4; i++)
			assert_seeking_changes_nothing(model, reader.trace);
		model_destroy(model);
	}
}

static void odd_events_in_small_chunks(void **state)
{
	(void)state;
	check_shape(30, (struct shape){2000, 20, 5, 6, 20, 4});
}

static void deep_stacks_between_checkpoints(void **state)
{
	(void)state;
	check_shape(10, (struct shape){10000, 20, 50, 400, 100, 3});
}

static void full_chunks_and_large_ids(void **state)
{
	(void)state;
	check_shape(1, (struct shape){400000, 34000, 100, 30, 5000, 1000});
}

static void very_deep_stack_is_not_repeated_in_each_chunk(void **state)
{
	const uint64_t depth = 100000;
	const uint64_t chunks = 200;

	for (uint64_t i = 0; i < depth; i++)
		builder_enter(*state, (i * 3 + i * i % 3) * 10, "down");
	for (uint64_t i = 0; i < chunks; i++) {
		builder_flush(*state);
		builder_call(*state, 10000000 + i * 20, 10000010 + i * 20, "leaf");
	}
	const struct reader reader = {.trace = builder_open(*state)};
	struct cursor *cursor = cursor_create(&reader, 0, chunks);
	struct batch batch;

	assert_in_range(reader.trace->size_on_disk, 0, depth + chunks * 100);
	assert_true(cursor_next(cursor, &batch));
	assert_int_equal(batch.count, depth);
	assert_int_equal(batch.events[depth - 1].time, (depth - 1) * 30);
	cursor_destroy(cursor);
}

struct crowd {
	uint64_t events;
	uint64_t time;
	size_t most_memory;
};

#define CROWD_THREADS 400
#define CROWD_CALLS 40
#define CROWD_PAYLOAD 10000

static bool watch_crowd(void *context, const struct batch *batch)
{
	struct crowd *crowd = context;

	for (const struct event *event = batch->events; event < batch->events + batch->count;
	     event++) {
		assert_true(event->time >= crowd->time);
		assert_true(event->kind == EVENT_EXIT ||
			    event->payload[CROWD_PAYLOAD - 1] == (uint8_t)(event->time / 20));
		crowd->time = event->time;
		if (++crowd->events % 1000 == 0)
			crowd->most_memory =
				MAX(crowd->most_memory, mallinfo2().uordblks + mallinfo2().hblkhd);
	}
	return true;
}

/* Their chunks take 160 MB. */
static void many_streams_merge_in_bounded_memory(void **state)
{
	struct trace_builder *builder = *state;
	uint8_t payload[CROWD_PAYLOAD] = {0};
	struct event entry = {.payload = payload, .payload_size = sizeof(payload)};
	struct crowd crowd = {0};

	entry.function = builder_function(builder, "work");
	for (uint32_t thread = 0; thread < CROWD_THREADS; thread++) {
		builder_thread(builder, thread, "worker");
		for (uint8_t call = 0; call < CROWD_CALLS; call++) {
			entry.time = call * 20;
			payload[CROWD_PAYLOAD - 1] = call;
			builder_event(builder, entry);
			builder_exit(builder, entry.time + 10);
		}
	}
	assert_no_error(reader_by_time(&(struct reader){.trace = builder_open(builder)},
				       watch_crowd, &crowd));
	assert_int_equal(crowd.events, 2 * CROWD_THREADS * CROWD_CALLS);
	assert_in_range(crowd.most_memory, 0, 60 << 20);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(odd_events_in_small_chunks),
		cmocka_unit_test(deep_stacks_between_checkpoints),
		cmocka_unit_test(full_chunks_and_large_ids),
		BUILDER_TEST(very_deep_stack_is_not_repeated_in_each_chunk),
		BUILDER_TEST(many_streams_merge_in_bounded_memory),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
