#include "utils/reader/walk.h"

#include "utils/reader/open_calls.h"

#define LONGEST_RUN 1024
#define SHORT_RUN 4

void walk_init(struct walk *walk, struct pass *pass, const struct span *span)
{
	*walk = (struct walk){
		.pass = pass,
		.span = *span,
		.next_chunk = span->first,
		.feed.pass = pass,
	};
	decoder_init(&walk->decoder);
	walk->decoder.time =
		trace_stream_start_time(pass->trace, &pass->trace->streams.items[span->stream]);
}

void walk_deinit(struct walk *walk)
{
	feed_deinit(&walk->feed);
	decoder_deinit(&walk->decoder);
	vector_deinit(&walk->events);
}

/* The trace's vectors move when it grows, so no pointer into them is kept. */
static const struct trace_stream *stream_of(const struct walk *walk)
{
	return &walk->pass->trace->streams.items[walk->span.stream];
}

static struct trace_chunk chunk_at(const struct walk *walk, size_t index)
{
	return chunk_list_at(&stream_of(walk)->chunks, index);
}

/* An event without a time happens at the time of the one before. */
static void add(struct walk *walk, struct event event)
{
	decoder_apply(&walk->decoder, &event);
	vector_push(&walk->events, event);
}

static void add_gap(struct walk *walk, uint64_t position)
{
	uint64_t missing = position - walk->position;

	add(walk, (struct event){.kind = EVENT_MARK, .function = MARK_GAP, .duration = missing});
}

static void close_calls(struct walk *walk, size_t depth, uint64_t time, enum event_flag why)
{
	while (decoder_depth(&walk->decoder) > depth)
		add(walk, (struct event){.kind = EVENT_EXIT, .time = time, .flags = why});
}

/* How many of the calls that were open before a gap are still open after it. */
static size_t surviving_depth(const struct walk *walk, const struct open_calls_at *open)
{
	const struct running_call *before = walk->decoder.stack.items + 1;
	size_t limit = open->unknown ? 0 : MIN(decoder_depth(&walk->decoder), open->calls.count);
	size_t depth = 0;

	/* The times differ for a call that was found after an earlier gap, or at a cut. */
	while (depth < limit && before[depth].function == open->calls.items[depth].function &&
	       before[depth].start >= open->calls.items[depth].tick &&
	       (before[depth].start == open->calls.items[depth].tick ||
		(before[depth].flags & EVENT_EARLIER)))
		depth++;
	return depth;
}

/* Makes the stack, its thread and its suspension what they are at the start of the chunk. */
static void restore(struct walk *walk, const struct trace_chunk *chunk,
		    const struct open_calls_at *open, uint8_t flags)
{
	struct decoder *decoder = &walk->decoder;
	bool starts_suspended = chunk->flags & CHUNK_STARTS_SUSPENDED;
	size_t depth = surviving_depth(walk, open);
	bool has_run = depth < open->calls.count || !starts_suspended;

	close_calls(walk, depth, 0, EVENT_ESTIMATED);
	if (decoder->thread != chunk->first_thread || (decoder->is_suspended && has_run))
		add(walk, (struct event){.kind = EVENT_RESUME, .thread = chunk->first_thread});
	for (; depth < open->calls.count; depth++) {
		const struct open_call *call = &open->calls.items[depth];

		add(walk, (struct event){.kind = EVENT_ENTRY,
					 .time = call->tick,
					 .function = call->function,
					 .flags = call->flags | flags});
	}
	if (starts_suspended && !decoder->is_suspended)
		add(walk, (struct event){.kind = EVENT_SUSPEND, .time = open->last_time});
}

/* Comes to a chunk from elsewhere than the one before it. */
static void jump_to(struct walk *walk, size_t index)
{
	const struct trace_chunk *chunk = &walk->feed.chunk;
	struct open_calls_at open =
		find_open_calls(walk->pass, stream_of(walk), index, &walk->feed.data);
	bool is_cut = !walk->has_begun && walk->span.is_cut;

	if (!walk->has_begun) {
		uint64_t first_time = open.calls.count ? open.calls.items[0].tick : open.last_time;

		walk->decoder.thread = chunk->first_thread;
		walk->decoder.time = MAX(walk->decoder.time, is_cut ? open.last_time : first_time);
	}
	if (!is_cut && walk->position < chunk->earlier_events)
		add_gap(walk, chunk->earlier_events);
	restore(walk, chunk, &open, EVENT_EARLIER | (is_cut ? EVENT_INHERITED : 0));
	if (chunk->earlier_events)
		walk->decoder.last_event_time = MAX(walk->decoder.time, open.last_time);
	vector_deinit(&open.calls);
}

/*
 * The feed holds the chunk. One beyond the span is entered too, so that spans meet exactly. They
 * meet at the event before the chunk, since its first one may be the end of a pause.
 */
static void enter_chunk(struct walk *walk, size_t index)
{
	const struct trace_chunk *chunk = &walk->feed.chunk;

	walk->has_ended = index >= walk->span.end;
	if (walk->has_ended && !walk->has_begun && walk->span.is_cut)
		return;
	if (!walk->has_begun || walk->position != chunk->earlier_events)
		jump_to(walk, index);
	walk->has_begun = true;
	walk->position = chunk->earlier_events;
	if (walk->has_ended) {
		close_calls(walk, 0, walk->decoder.last_event_time, EVENT_LATER);
		return;
	}
	decoder_begin_chunk(&walk->decoder, walk->pass->trace, chunk);
	if (index + 1 < stream_of(walk)->chunks.count && chunk->end_time <= walk->pass->to) {
		struct trace_chunk next = chunk_at(walk, index + 1);

		feed_announce(&walk->feed, &next);
	}
}

static void next_chunk(struct walk *walk)
{
	size_t index = walk->next_chunk++;
	struct trace_chunk chunk = chunk_at(walk, index);

	if (index && index == walk->span.first) {
		struct trace_chunk before = chunk_at(walk, index - 1);

		walk->position = events_through(&before);
	}
	if (index < walk->span.end)
		pass_count_chunk(walk->pass, &chunk);
	if (feed_load(&walk->feed, &chunk))
		enter_chunk(walk, index);
}

static void end_stream(struct walk *walk)
{
	const struct trace_stream *stream = stream_of(walk);
	uint64_t indexed = trace_stream_indexed_events(stream);
	uint64_t written =
		walk->pass->trace->is_live ? indexed : MAX(indexed, stream->written_events);

	walk->has_ended = true;
	if (!walk->has_begun) {
		if (walk->span.is_cut || walk->span.first >= stream->chunks.count)
			return;
		walk->decoder.thread = chunk_at(walk, walk->span.first).first_thread;
		walk->decoder.time = chunk_at(walk, walk->span.first).start_time;
	}
	if (walk->position < written) {
		add_gap(walk, written);
		close_calls(walk, 0, 0, EVENT_UNFINISHED);
	} else {
		close_calls(walk, 0, trace_stream_end_time(walk->pass->trace, stream),
			    EVENT_UNFINISHED);
	}
}

static bool awaits_recorder(const struct walk *walk)
{
	const struct trace_stream *stream = stream_of(walk);

	return walk->pass->is_following && walk->pass->trace->is_live &&
	       (!stream->is_closed || trace_stream_indexed_events(stream) < stream->written_events);
}

/* Returns how many events to decode next: only the one that ended the run, if runs are long. */
static size_t take_shortcut(struct walk *walk)
{
	const struct pass *pass = walk->pass;
	size_t taken = pass->shortcut(pass->shortcut_context, walk->span.stream, &walk->decoder,
				      LONGEST_RUN);

	walk->position += taken;
	return taken == LONGEST_RUN ? 0 : taken < SHORT_RUN ? pass->batch_size : 1;
}

static void decode(struct walk *walk)
{
	struct decoder *decoder = &walk->decoder;
	bool has_shortcut = walk->pass->shortcut && walk->span.is_unfiltered;
	size_t wanted = has_shortcut ? take_shortcut(walk) : walk->pass->batch_size;
	size_t left = decoder_events_left(decoder);
	size_t room = MIN(wanted, left);

	if (!room)
		return;
	vector_reserve(&walk->events, room);
	walk->events.count = decoder_run(decoder, walk->events.items, room);
	walk->position +=
		decoder->failed ? walk->events.count : left - decoder_events_left(decoder);
	if (decoder->failed)
		feed_reject(&walk->feed);
}

bool walk_next(struct walk *walk)
{
	/* A deep stack has left a large batch. */
	if (walk->events.capacity > 4 * walk->pass->batch_size)
		vector_deinit(&walk->events);
	walk->events.count = 0;
	while (!walk->events.count && !walk->has_ended && !pass_is_stopped(walk->pass)) {
		if (decoder_events_left(&walk->decoder))
			decode(walk);
		else if (feed_has_more(&walk->feed))
			feed_next(&walk->feed, walk->decoder.columns);
		else if (walk->next_chunk < stream_of(walk)->chunks.count)
			next_chunk(walk);
		else if (awaits_recorder(walk))
			break;
		else
			end_stream(walk);
	}
	return walk->events.count;
}
