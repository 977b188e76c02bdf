#include "utils/analysis/slowest.h"

#include "utils/analysis/backtrace.h"

/* A call that has not ended. Only one that may join the list keeps its arguments. */
struct open_call {
	struct event entry;
	size_t payload_offset;
};

struct slowest_scan {
	VECTOR(struct open_call) stack;
	VECTOR(uint32_t) path; /* the nodes of the stack's outer calls, looked up when needed */
	struct text payloads;
	uint64_t threshold; /* a call must take this long to join the list */
};

void slowest_init(struct slowest *slowest, const struct trace *trace, uint32_t name_id,
		  size_t limit)
{
	*slowest = (struct slowest){
		.name_id = name_id,
		.limit = limit,
		.scan = xcalloc(1, sizeof(*slowest->scan)),
	};
	call_graph_init(&slowest->graph, trace);
}

static void keep_first(struct slowest *slowest, size_t count)
{
	for (; slowest->calls.count > count; slowest->calls.count--) {
		free((void *)vector_last(&slowest->calls)->entry.payload);
		free((void *)vector_last(&slowest->calls)->exit.payload);
	}
}

void slowest_deinit(struct slowest *slowest)
{
	keep_first(slowest, 0);
	vector_deinit(&slowest->calls);
	call_graph_deinit(&slowest->graph);
	if (!slowest->scan)
		return;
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

void slowest_finish(struct slowest *slowest)
{
	if (!slowest->calls.count)
		return;
	qsort(slowest->calls.items, slowest->calls.count, sizeof(struct slow_call), compare_calls);
	keep_first(slowest, slowest->limit);
	if (slowest->limit && slowest->calls.count == slowest->limit)
		slowest->scan->threshold = vector_last(&slowest->calls)->exit.duration + 1;
}

static bool is_wanted(const struct slowest *slowest, const struct event *event)
{
	const struct trace_function *functions = slowest->graph.trace->functions.items;

	if (event->flags & EVENT_INHERITED)
		return false;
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

static void list_call(struct slowest *slowest, uint32_t stream, const struct event *exit)
{
	const struct slowest_scan *scan = slowest->scan;
	const struct open_call *open = vector_last(&scan->stack);
	struct slow_call call = {stream, open->entry, *exit, innermost_node(slowest)};

	call.entry.payload = NULL;
	call.exit.payload = NULL;
	call.exit.flags &= ~EVENT_WEIGHTED;
	if (call.entry.payload_size)
		call.entry.payload = xmemdup(scan->payloads.data + open->payload_offset,
					     call.entry.payload_size);
	if (call.exit.payload_size)
		call.exit.payload = xmemdup(exit->payload, exit->payload_size);
	vector_push(&slowest->calls, call);
	/* Trimming only when the list has doubled makes each addition cheap. */
	if (slowest->calls.count / 2 >= slowest->limit)
		slowest_finish(slowest);
}

void slowest_add(struct slowest *slowest, const struct batch *batch)
{
	struct slowest_scan *scan = slowest->scan;

	call_graph_add(&slowest->graph, batch);
	for (size_t i = 0; i < batch->count; i++) {
		const struct event *event = &batch->events[i];

		if (event->kind == EVENT_ENTRY) {
			*vector_add(&scan->stack) =
				(struct open_call){*event, scan->payloads.length};
			if (event->payload_size && is_wanted(slowest, event))
				text_append(&scan->payloads, event->payload, event->payload_size);
		} else if (event->kind == EVENT_EXIT && scan->stack.count) {
			if (event->duration >= scan->threshold && is_wanted(slowest, event))
				list_call(slowest, batch->stream, event);
			scan->payloads.length = vector_last(&scan->stack)->payload_offset;
			scan->stack.count--;
			scan->path.count = MIN(scan->path.count, scan->stack.count);
		}
	}
}

static bool take_batch(void *slowest, const struct batch *batch)
{
	slowest_add(slowest, batch);
	return true;
}

struct error *slowest_read(struct slowest *slowest, const struct reader *reader)
{
	TRY(reader_by_stream(reader, take_batch, slowest));
	slowest_finish(slowest);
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
