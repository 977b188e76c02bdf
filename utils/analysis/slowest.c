#include "utils/analysis/slowest.h"

#include "utils/analysis/backtrace.h"
#include "utils/analysis/summation.h"

/* A call that has not ended. Only one that may join the list keeps its arguments. */
struct open_call {
	struct event entry;
	size_t payload_offset;
};

struct slowest_scan {
	VECTOR(struct open_call) stack;
	VECTOR(uint32_t) path; /* the nodes of the stack's outer calls, looked up when needed */
	struct text payloads;
	/* To join the list, a call must take longer than this, or as long and begin sooner. */
	uint64_t threshold;
	uint64_t threshold_start;
	VECTOR(struct slow_call) pieces; /* of the calls that may span parts */
};

void slowest_init(struct slowest *slowest, const struct trace *trace, uint32_t name_id,
		  size_t limit)
{
	*slowest = (struct slowest){
		.name_id = name_id,
		.limit = limit,
		.scan = xcalloc(1, sizeof(*slowest->scan)),
	};
	slowest->scan->threshold_start = UINT64_MAX;
	call_graph_init(&slowest->graph, trace);
}

static void free_payloads(const struct slow_call *call)
{
	free((void *)call->entry.payload);
	free((void *)call->exit.payload);
}

static void keep_first(struct slowest *slowest, size_t count)
{
	for (; slowest->calls.count > count; slowest->calls.count--)
		free_payloads(vector_last(&slowest->calls));
}

void slowest_deinit(struct slowest *slowest)
{
	keep_first(slowest, 0);
	vector_deinit(&slowest->calls);
	call_graph_deinit(&slowest->graph);
	if (!slowest->scan)
		return;
	vector_for_each(piece, &slowest->scan->pieces)
		free_payloads(piece);
	vector_deinit(&slowest->scan->pieces);
	vector_deinit(&slowest->scan->stack);
	vector_deinit(&slowest->scan->path);
	text_deinit(&slowest->scan->payloads);
	free(TAKE(slowest->scan));
}

static int compare_calls(const void *left, const void *right)
{
	const struct slow_call *a = left;
	const struct slow_call *b = right;

	if (a->exit.duration != b->exit.duration)
		return COMPARE(b->exit.duration, a->exit.duration);
	if (a->entry.time != b->entry.time)
		return COMPARE(a->entry.time, b->entry.time);
	return COMPARE(a->node, b->node);
}

static void sort_and_trim(struct slowest *slowest)
{
	vector_sort(&slowest->calls, compare_calls);
	keep_first(slowest, slowest->limit);
	if (!slowest->limit || slowest->calls.count < slowest->limit)
		return;
	slowest->scan->threshold = vector_last(&slowest->calls)->exit.duration;
	slowest->scan->threshold_start = vector_last(&slowest->calls)->entry.time;
}

static bool is_wanted(const struct slowest *slowest, const struct event *event)
{
	const struct trace_function *functions = slowest->graph.trace->functions.items;

	return slowest->name_id == NO_ID || functions[event->function].name_id == slowest->name_id;
}

static uint32_t innermost_node(struct slowest *slowest)
{
	struct slowest_scan *scan = slowest->scan;
	uint32_t node = scan->path.count ? *vector_last(&scan->path) : GRAPH_ROOT;

	while (scan->path.count < scan->stack.count) {
		node = call_graph_child(&slowest->graph, node,
					scan->stack.items[scan->path.count].entry.function);
		vector_push(&scan->path, node);
	}
	return node;
}

/* The same call, with copies of its payloads. */
static struct slow_call copy_of(struct slow_call call)
{
	call.entry.payload = call.entry.payload_size
				     ? xmemdup(call.entry.payload, call.entry.payload_size)
				     : NULL;
	call.exit.payload =
		call.exit.payload_size ? xmemdup(call.exit.payload, call.exit.payload_size) : NULL;
	call.exit.flags &= ~EVENT_WEIGHTED;
	return call;
}

static struct slow_call innermost_call(struct slowest *slowest, uint32_t stream,
				       const struct event *exit)
{
	const struct slowest_scan *scan = slowest->scan;
	const struct open_call *open = vector_last(&scan->stack);
	struct slow_call call = {stream, open->entry, *exit, innermost_node(slowest)};

	if (call.entry.payload_size)
		call.entry.payload = (const uint8_t *)scan->payloads.data + open->payload_offset;
	return copy_of(call);
}

static void list_call(struct slowest *slowest, struct slow_call call)
{
	vector_push(&slowest->calls, call);
	/* Trimming only when the list has doubled makes each addition cheap. */
	if (slowest->calls.count / 2 >= slowest->limit)
		sort_and_trim(slowest);
}

static void leave(struct slowest *slowest, uint32_t stream, const struct event *exit)
{
	struct slowest_scan *scan = slowest->scan;
	const struct open_call *open = vector_last(&scan->stack);
	bool is_slow =
		exit->duration + (open->entry.time < scan->threshold_start) > scan->threshold;

	if (UNLIKELY(may_be_piece(exit)) && is_wanted(slowest, exit))
		vector_push(&scan->pieces, innermost_call(slowest, stream, exit));
	else if (is_slow && !(exit->flags & EVENT_INHERITED) && is_wanted(slowest, exit))
		list_call(slowest, innermost_call(slowest, stream, exit));
	scan->payloads.length = open->payload_offset;
	scan->stack.count--;
	scan->path.count = MIN(scan->path.count, scan->stack.count);
}

static bool take_batch(void *context, const struct batch *batch)
{
	struct slowest *slowest = context;
	struct slowest_scan *scan = slowest->scan;

	call_graph_add(&slowest->graph, batch);
	for (const struct event *event = batch->events; event < batch->events + batch->count;
	     event++) {
		if (event->kind == EVENT_ENTRY) {
			*vector_add(&scan->stack) =
				(struct open_call){*event, scan->payloads.length};
			if (event->payload_size && is_wanted(slowest, event))
				text_append(&scan->payloads, event->payload, event->payload_size);
		} else if (event->kind == EVENT_EXIT && scan->stack.count) {
			leave(slowest, batch->stream, event);
		}
	}
	return true;
}

static void *create_part(const void *whole)
{
	const struct slowest *slowest = whole;
	struct slowest *part = xcalloc(1, sizeof(*part));

	slowest_init(part, slowest->graph.trace, slowest->name_id, slowest->limit);
	return part;
}

static void absorb_part(void *whole, void *context)
{
	struct slowest *slowest = whole;
	AUTO_FREE struct slowest *part = context;
	AUTO_FREE uint32_t *image = call_graph_merge(&slowest->graph, &part->graph);

	vector_for_each(call, &part->calls) {
		call->node = image[call->node];
		list_call(slowest, copy_of(*call));
	}
	vector_for_each(piece, &part->scan->pieces) {
		piece->node = image[piece->node];
		vector_push(&slowest->scan->pieces, copy_of(*piece));
	}
	slowest_deinit(part);
}

static void list_joined_pieces(struct slowest *slowest)
{
	const struct slow_call *pieces = slowest->scan->pieces.items;
	call_pieces joined = {0};

	for (uint32_t i = 0; i < slowest->scan->pieces.count; i++)
		*vector_add(&joined) = (struct call_piece){pieces[i].exit, pieces[i].stream, i, 0};
	call_pieces_join(&joined);
	vector_for_each(whole, &joined) {
		struct slow_call call = pieces[whole->owner];

		call.exit = whole->exit;
		list_call(slowest, copy_of(call));
	}
	vector_deinit(&joined);
}

struct error *slowest_read(struct slowest *slowest, const struct reader *reader)
{
	static const struct summation summation = {create_part, take_batch, absorb_part, FEW_PARTS,
						   NULL};

	TRY(summation_run(&summation, reader, slowest));
	list_joined_pieces(slowest);
	sort_and_trim(slowest);
	return NULL;
}

static bool is_same_event(const struct event *a, const struct event *b)
{
	return a->time == b->time && a->kind == b->kind && a->function == b->function &&
	       a->depth == b->depth;
}

/* The index of the event in the batch, from `start` on, or the batch's size. */
static size_t find_event(const struct batch *batch, size_t start, const struct event *event)
{
	while (start < batch->count && !is_same_event(&batch->events[start], event))
		start++;
	return start;
}

static void read_call(const struct reader *reader, const struct slow_call *call,
		      struct call_graph *graph)
{
	size_t chunk = stream_chunk_before(reader->trace, call->stream, call->entry.time);
	struct cursor *cursor = cursor_create(reader, call->stream, chunk);
	bool has_begun = false;
	struct batch batch;

	while (cursor_next(cursor, &batch)) {
		size_t first = has_begun ? 0 : find_event(&batch, 0, &call->entry);

		if (first == batch.count)
			continue;
		size_t last = find_event(&batch, first, &call->exit);

		has_begun = true;
		call_graph_add(graph, &(struct batch){.events = batch.events + first,
						      .count = MIN(last + 1, batch.count) - first});
		if (last < batch.count)
			break;
	}
	cursor_destroy(cursor);
}

void slowest_call_graph(const struct slowest *slowest, const struct slow_call *call,
			const struct reader *reader, struct call_graph *result)
{
	const struct call_node *node = &slowest->graph.nodes.items[call->node];
	struct call_graph graph;

	/* Such as main: the longest calls are often alone on their path, and need no reading. */
	if (node->calls == 1 && node->total == call->exit.duration) {
		call_graph_subtree(&slowest->graph, call->node, result);
		return;
	}
	call_graph_init(&graph, reader->trace);
	uint32_t top = call_graph_child(&graph, GRAPH_ROOT, call->entry.function);

	read_call(reader, call, &graph);
	call_graph_subtree(&graph, top, result);
	call_graph_deinit(&graph);
}
