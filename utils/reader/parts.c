/* Reads one stream after another, on one core or on several. */

#include "utils/reader/cursor.h"
#include "utils/reader/switches.h"

/* Fewer are read in less time than a thread and its sums take to set up. */
#define EVENTS_PER_PART 500000

typedef VECTOR(struct span) span_vector;

struct part {
	struct pass pass;
	span_vector spans;
	batch_fn *take;
	void *context;
	pthread_t thread;
	bool has_thread;
};

size_t reader_part_count(const struct reader *reader)
{
	size_t worthwhile = reader->trace->event_count / EVENTS_PER_PART;

	return MAX(MIN(MIN(usable_cores(), READER_MAX_PARTS), worthwhile), 1);
}

static void *read_part(void *context)
{
	struct part *part = context;
	struct batch batch;

	for (size_t i = 0; i < part->spans.count && !pass_is_stopped(&part->pass); i++) {
		struct cursor *cursor = cursor_open(&part->pass, &part->spans.items[i]);

		while (cursor_next(cursor, &batch))
			if (!part->take(part->context, &batch))
				part->pass.tally->is_stopped = true;
		cursor_destroy(cursor);
	}
	return NULL;
}

/* Deals spans out in order, so that the parts get about as many events each. */
struct dealer {
	struct part *parts;
	uint64_t share;
	uint64_t dealt;
};

static span_vector *next_hand(const struct dealer *dealer)
{
	return &dealer->parts[dealer->dealt / dealer->share].spans;
}

/* True for a chunk that lies well within a -r window, if that opens the shortcut to it. */
static bool can_skip_filter(const struct pass *pass, const struct trace_stream *stream,
			    size_t chunk)
{
	const struct chunk_list *chunks = &stream->chunks;

	return pass->shortcut && filter_only_clips(pass->filter) && chunk &&
	       chunk + 1 < chunks->count &&
	       chunk_list_at(chunks, chunk - 1).end_time >= pass->from &&
	       chunk_list_at(chunks, chunk + 1).start_time <= pass->to;
}

static void deal_in_pieces(struct dealer *dealer, struct span span)
{
	const struct pass *pass = &dealer->parts->pass;
	const struct trace_stream *stream = &pass->trace->streams.items[span.stream];
	size_t end = pass_span_end(pass, &span);
	span_vector *hand = next_hand(dealer);

	for_each_chunk(at, &stream->chunks, span.first, end) {
		bool is_unfiltered = !pass->filter || can_skip_filter(pass, stream, at->index);

		if ((next_hand(dealer) != hand || is_unfiltered != span.is_unfiltered) &&
		    at->chunk.start_time <= pass->to) {
			vector_push(hand, span);
			vector_last(hand)->end = at->index;
			span = (struct span){span.stream, at->index, TO_THE_END, true,
					     is_unfiltered};
			hand = next_hand(dealer);
		}
		dealer->dealt += at->chunk.event_count;
	}
	vector_push(hand, span);
}

/* False if what becomes of a call depends on all of it. */
static bool can_cut(const struct pass *pass)
{
	return !pass->compensates && (!pass->filter || filter_goes_by_path(pass->filter));
}

static void deal(struct part *parts, size_t count)
{
	const struct pass *pass = &parts->pass;
	span_vector spans = {0};
	struct span next;

	for (uint32_t stream = 0; stream < pass->trace->streams.count; stream++) {
		if (!pass_span(pass, stream, &next))
			continue;
		vector_push(&spans, next);
		pass->tally->total_events += pass_span_events(pass, &next);
	}

	struct dealer dealer = {.parts = parts, .share = pass->tally->total_events / count + 1};
	vector_for_each(span, &spans) {
		if (!can_cut(pass)) {
			span_vector *hand = next_hand(&dealer);

			vector_push(hand, *span);
			dealer.dealt += pass_span_events(pass, span);
		} else {
			deal_in_pieces(&dealer, *span);
		}
	}
	vector_deinit(&spans);
}

/* The first part is the calling thread's, and so is any that gets no thread. */
static void read_parts(struct part *parts, size_t count)
{
	for (struct part *part = parts + 1; part < parts + count; part++) {
		part->pass.progress = NULL;
		part->has_thread =
			part->spans.count && start_helper_thread(&part->thread, read_part, part);
	}
	for (struct part *part = parts; part < parts + count; part++) {
		if (part->has_thread)
			pthread_join(part->thread, NULL);
		else
			read_part(part);
	}
}

struct error *reader_in_parts(const struct reader *reader, batch_fn *take, void *const *contexts,
			      size_t count)
{
	TRY(switches_catch_up(reader));

	AUTO_FREE struct part *parts = xcalloc(count, sizeof(*parts));
	struct tally tally = {0};

	for (size_t i = 0; i < count; i++) {
		pass_init(&parts[i].pass, reader, &tally);
		if (count == 1 || !can_cut(&parts[i].pass))
			parts[i].pass.ahead = read_ahead_create(reader->trace);
		if (!reader->compensates)
			parts[i].pass.shortcut = reader->shortcut;
		parts[i].pass.shortcut_context = contexts[i];
		parts[i].take = take;
		parts[i].context = contexts[i];
	}
	deal(parts, count);
	read_parts(parts, count);
	for (size_t i = 0; i < count; i++) {
		pass_deinit(&parts[i].pass);
		vector_deinit(&parts[i].spans);
	}
	return tally_outcome(&tally);
}

struct error *reader_by_stream(const struct reader *reader, batch_fn *take, void *context)
{
	return reader_in_parts(reader, take, &context, 1);
}
