#include "utils/reader/merge.h"

#include "utils/reader/cursor.h"

/* The batches of all streams together hold about this many events. */
#define BUFFERED_EVENTS 65536
#define SMALLEST_BATCH 16

struct lane {
	struct cursor *cursor; /* from the time its stream starts to the time it ends */
	struct batch rest;
	bool has_ended;
};

struct turn {
	uint64_t time; /* no event of the stream comes before it */
	uint32_t stream;
};

struct merge {
	struct pass *pass;
	VECTOR(struct lane) lanes; /* by stream */
	VECTOR(struct turn) heap;
};

struct merge *merge_create(struct pass *pass)
{
	struct merge *merge = xcalloc(1, sizeof(*merge));

	merge->pass = pass;
	return merge;
}

void merge_destroy(struct merge *merge)
{
	vector_for_each(lane, &merge->lanes)
		cursor_destroy(lane->cursor);
	vector_deinit(&merge->lanes);
	vector_deinit(&merge->heap);
	free(merge);
}

static bool is_before(const struct turn *a, const struct turn *b)
{
	return a->time < b->time || (a->time == b->time && a->stream < b->stream);
}

static void sift_down(struct merge *merge, size_t place)
{
	struct turn *heap = merge->heap.items;
	const struct turn moving = heap[place];

	for (size_t child; (child = 2 * place + 1) < merge->heap.count; place = child) {
		if (child + 1 < merge->heap.count && is_before(&heap[child + 1], &heap[child]))
			child++;
		if (!is_before(&heap[child], &moving))
			break;
		heap[place] = heap[child];
	}
	heap[place] = moving;
}

static void line_up(struct merge *merge)
{
	struct pass *pass = merge->pass;
	const struct trace *trace = pass->trace;
	uint64_t events = 0;

	vector_extend_to(&merge->lanes, trace->streams.count);
	merge->heap.count = 0;
	for (uint32_t stream = 0; stream < trace->streams.count; stream++) {
		struct span span;

		if (merge->lanes.items[stream].has_ended || !pass_span(pass, stream, &span))
			continue;
		*vector_add(&merge->heap) = (struct turn){
			trace_stream_start_time(trace, &trace->streams.items[stream]), stream};
		events += pass_span_events(pass, &span);
	}
	for (size_t place = merge->heap.count / 2; place; place--)
		sift_down(merge, place - 1);
	pass->tally->total_events = events;
	pass->batch_size = MIN(pass->batch_size,
			       MAX(BUFFERED_EVENTS / (merge->heap.count + 1), SMALLEST_BATCH));
}

/* False if the stream has no more events for now. */
static bool refill(struct merge *merge, uint32_t stream)
{
	struct lane *lane = &merge->lanes.items[stream];
	struct span span;

	if (!lane->cursor) {
		if (!pass_span(merge->pass, stream, &span))
			return false;
		lane->cursor = cursor_open(merge->pass, &span);
	}
	if (cursor_next(lane->cursor, &lane->rest))
		return true;
	lane->has_ended = cursor_has_ended(lane->cursor);
	if (lane->has_ended)
		cursor_destroy(TAKE(lane->cursor));
	return false;
}

/* The events of the first stream in the heap that come before those of any other. */
static struct batch take_run(struct merge *merge, struct batch *rest)
{
	struct batch run = *rest;
	uint64_t limit = UINT64_MAX;

	for (size_t child = 1; child < MIN(merge->heap.count, 3); child++)
		limit = MIN(limit, merge->heap.items[child].time);
	if (run.events[run.count - 1].time > limit)
		for (run.count = 0; run.events[run.count].time <= limit;)
			run.count++;
	rest->events += run.count;
	rest->count -= run.count;
	return run;
}

/* Reads the first stream in the heap until it is another's turn. */
static void take_turn(struct merge *merge, batch_fn *take, void *context)
{
	struct turn *turn = merge->heap.items;
	struct batch *rest = &merge->lanes.items[turn->stream].rest;

	do {
		if (!rest->count && !refill(merge, turn->stream)) {
			*turn = merge->heap.items[--merge->heap.count];
			return;
		}
		struct batch run = take_run(merge, rest);

		if (run.count && !take(context, &run)) {
			merge->pass->tally->is_stopped = true;
			return;
		}
	} while (!rest->count);
	turn->time = rest->events->time;
}

void merge_run(struct merge *merge, batch_fn *take, void *context)
{
	line_up(merge);
	while (merge->heap.count && !pass_is_stopped(merge->pass)) {
		take_turn(merge, take, context);
		sift_down(merge, 0);
	}
}
