#include "utils/analysis/call_graph.h"

#include "utils/analysis/summation.h"
#include "utils/base/map.h"
#include "utils/trace/plain_run.h"

#define RECENT_BITS 14

/* A recent answer of call_graph_child. The root is nobody's child, so all zeros is no answer. */
struct recent_child {
	uint32_t parent;
	uint32_t function;
	uint32_t child;
};

struct path_index {
	struct map children;       /* from parent and name to node */
	VECTOR(uint32_t) position; /* by stream: the node of its innermost open call */
	struct recent_child *recent;
	bool is_in_parts;
	call_pieces pieces; /* their owners are nodes */
};

static uint32_t add_node(struct call_graph *graph, uint32_t parent, uint32_t function)
{
	*vector_add(&graph->nodes) = (struct call_node){
		.parent = parent,
		.first_child = NO_ID,
		.last_child = NO_ID,
		.next_sibling = NO_ID,
		.function = function,
		.name_id = NO_ID,
	};
	if (graph->with_ranges)
		vector_extend_to(&graph->ranges, graph->nodes.count);
	return graph->nodes.count - 1;
}

void call_graph_init(struct call_graph *graph, const struct trace *trace)
{
	*graph = (struct call_graph){
		.trace = trace, .stubs = NO_ID, .index = xcalloc(1, sizeof(*graph->index))};
	add_node(graph, NO_ID, NO_ID);
	graph->nodes.items[GRAPH_ROOT].calls = 1;
	vector_extend_to(&graph->ranges, 1);
}

void call_graph_deinit(struct call_graph *graph)
{
	if (graph->index) {
		map_deinit(&graph->index->children);
		vector_deinit(&graph->index->position);
		vector_deinit(&graph->index->pieces);
		free(graph->index->recent);
		free(TAKE(graph->index));
	}
	vector_deinit(&graph->nodes);
	vector_deinit(&graph->ranges);
}

uint32_t call_graph_find(const struct call_graph *graph, uint32_t parent, uint32_t name_id)
{
	const uint64_t *child = map_find(&graph->index->children, map_pair_key(parent, name_id));

	return child ? (uint32_t)*child : NO_ID;
}

static void link_last(struct call_node *nodes, uint32_t child)
{
	struct call_node *parent = &nodes[nodes[child].parent];

	if (parent->last_child == NO_ID)
		parent->first_child = child;
	else
		nodes[parent->last_child].next_sibling = child;
	parent->last_child = child;
	nodes[child].next_sibling = NO_ID;
}

uint32_t call_graph_child(struct call_graph *graph, uint32_t parent, uint32_t function)
{
	uint32_t name_id = graph->trace->functions.items[function].name_id;
	uint32_t child = call_graph_find(graph, parent, name_id);

	if (child != NO_ID)
		return child;
	child = add_node(graph, parent, function);
	graph->nodes.items[child].name_id = name_id;
	graph->nodes.items[child].depth = graph->nodes.items[parent].depth + 1;
	link_last(graph->nodes.items, child);
	map_set(&graph->index->children, map_pair_key(parent, name_id), child);
	return child;
}

static ALWAYS_INLINE void widen_range(struct call_graph *graph, uint32_t node,
				      const struct call_range *other)
{
	struct call_range *range = &graph->ranges.items[node];

	if (!other->has_calls)
		return;
	if (!range->has_calls) {
		*range = *other;
		return;
	}
	range->total_min = MIN(range->total_min, other->total_min);
	range->total_max = MAX(range->total_max, other->total_max);
	range->self_min = MIN(range->self_min, other->self_min);
	range->self_max = MAX(range->self_max, other->self_max);
}

static ALWAYS_INLINE void widen_by_call(struct call_graph *graph, uint32_t node,
					const struct event *exit)
{
	widen_range(
		graph, node,
		&(struct call_range){exit->duration, exit->duration, exit->self, exit->self, true});
}

static ALWAYS_INLINE void add_to_range(struct call_graph *graph, uint32_t node, uint32_t stream,
				       const struct event *exit)
{
	if (may_be_piece(exit) && graph->index->is_in_parts)
		*vector_add(&graph->index->pieces) = (struct call_piece){*exit, stream, node, 0};
	else if (!(exit->flags & EVENT_INHERITED))
		widen_by_call(graph, node, exit);
}

/* Where one stream is in the graph: a copy that the compiler can keep in registers. */
struct climber {
	struct call_graph *graph;
	struct recent_child *recent;
	struct call_node *nodes;
	uint32_t node;
	uint32_t stream;
	bool with_ranges;
};

static inline struct climber climber_of(struct call_graph *graph, uint32_t stream)
{
	struct path_index *index = graph->index;

	if (!index->recent)
		index->recent = xcalloc(1 << RECENT_BITS, sizeof(*index->recent));
	vector_extend_to(&index->position, (size_t)stream + 1);
	return (struct climber){
		graph,  index->recent,     graph->nodes.items, index->position.items[stream],
		stream, graph->with_ranges};
}

static ALWAYS_INLINE void enter(struct climber *at, uint32_t function)
{
	struct recent_child *known =
		&at->recent[map_pair_key(function, at->node) >> (64 - RECENT_BITS)];

	if (UNLIKELY(known->parent != at->node || known->function != function || !known->child)) {
		*known = (struct recent_child){at->node, function,
					       call_graph_child(at->graph, at->node, function)};
		at->nodes = at->graph->nodes.items;
	}
	at->node = known->child;
}

static void add_weights(struct call_graph *graph, uint32_t node, struct weights weights)
{
	graph->nodes.items[node].instructions += weights.instructions;
	if (!weights.stub_instructions || graph->stubs == NO_ID)
		return;

	uint32_t stubs = call_graph_child(graph, graph->nodes.items[node].parent, graph->stubs);

	graph->nodes.items[stubs].instructions += weights.stub_instructions;
}

static ALWAYS_INLINE void leave(struct climber *at, const struct event *exit)
{
	if (UNLIKELY(exit->flags & EVENT_WEIGHTED)) {
		add_weights(at->graph, at->node, event_weights(exit));
		at->nodes = at->graph->nodes.items;
	}

	struct call_node *node = &at->nodes[at->node];

	if (UNLIKELY(at->with_ranges))
		add_to_range(at->graph, at->node, at->stream, exit);
	node->calls += !(exit->flags & EVENT_INHERITED);
	node->total += exit->duration;
	node->self += exit->self;
	at->node = node->parent;
	if (UNLIKELY(at->node == GRAPH_ROOT))
		at->nodes[GRAPH_ROOT].total += exit->duration;
}

static ALWAYS_INLINE void climb(void *context, const struct event *event)
{
	struct climber *at = context;

	if (event->kind == EVENT_ENTRY)
		enter(at, event->function);
	else if (LIKELY(event->kind == EVENT_EXIT && at->node != GRAPH_ROOT))
		leave(at, event);
}

void call_graph_add(struct call_graph *graph, const struct batch *batch)
{
	if (!batch->count)
		return;
	const struct event *end = batch->events + batch->count;
	struct climber at = climber_of(graph, batch->stream);

	for (const struct event *event = batch->events; event < end; event++)
		climb(&at, event);
	graph->index->position.items[batch->stream] = at.node;
}

static size_t take_run(void *context, uint32_t stream, struct decoder *decoder, size_t most)
{
	struct call_graph *graph = context;
	struct climber at = climber_of(graph, stream);
	size_t count = plain_run(decoder, most, climb, &at);

	graph->index->position.items[stream] = at.node;
	return count;
}

static bool take_batch(void *graph, const struct batch *batch)
{
	call_graph_add(graph, batch);
	return true;
}

static void *create_part(const void *whole)
{
	const struct call_graph *graph = whole;
	struct call_graph *part = xcalloc(1, sizeof(*part));

	call_graph_init(part, graph->trace);
	part->with_ranges = graph->with_ranges;
	part->stubs = graph->stubs;
	part->index->is_in_parts = true;
	return part;
}

uint32_t *call_graph_merge(struct call_graph *graph, const struct call_graph *other)
{
	uint32_t *image = xcalloc(other->nodes.count, sizeof(*image));

	graph->nodes.items[GRAPH_ROOT].total += other->nodes.items[GRAPH_ROOT].total;
	for (uint32_t i = GRAPH_ROOT + 1; i < other->nodes.count; i++) {
		const struct call_node *node = &other->nodes.items[i];

		image[i] = call_graph_child(graph, image[node->parent], node->function);
		call_graph_merge_node(graph, image[i], other, i);
	}
	return image;
}

static void absorb_part(void *whole, void *context)
{
	struct call_graph *graph = whole;
	AUTO_FREE struct call_graph *part = context;
	AUTO_FREE uint32_t *image = call_graph_merge(graph, part);

	vector_for_each(piece, &part->index->pieces) {
		piece->owner = image[piece->owner];
		vector_push(&graph->index->pieces, *piece);
	}
	call_graph_deinit(part);
}

struct error *call_graph_read(struct call_graph *graph, const struct reader *reader)
{
	static const struct summation summation = {create_part, take_batch, absorb_part, FEW_PARTS,
						   take_run};

	graph->index->is_in_parts = true;
	TRY(summation_run(&summation, reader, graph));
	call_pieces_join(&graph->index->pieces);
	vector_for_each(call, &graph->index->pieces)
		widen_by_call(graph, call->owner, &call->exit);
	return NULL;
}

void call_graph_merge_node(struct call_graph *graph, uint32_t node, const struct call_graph *other,
			   uint32_t other_node)
{
	const struct call_node *source = &other->nodes.items[other_node];
	struct call_node *target = &graph->nodes.items[node];

	if (graph->with_ranges && other->with_ranges)
		widen_range(graph, node, &other->ranges.items[other_node]);
	target->calls += source->calls;
	target->total += source->total;
	target->self += source->self;
	target->instructions += source->instructions;
}

const char *call_graph_partial_mark(const struct call_graph *graph, uint32_t node)
{
	uint32_t function = graph->nodes.items[node].function;

	return function == NO_ID ? "" : partial_mark(&graph->trace->functions.items[function]);
}

const char *call_graph_name(const struct call_graph *graph, uint32_t node)
{
	uint32_t function = graph->nodes.items[node].function;

	if (function == NO_ID)
		return trace_program_name(graph->trace);
	return graph->trace->functions.items[function].name;
}

bool call_graph_has(const struct call_graph *graph, uint32_t name_id)
{
	vector_for_each(node, &graph->nodes)
		if (node->name_id == name_id)
			return true;
	return false;
}

size_t call_graph_path(const struct call_graph *graph, uint32_t node, uint32_t *path, size_t limit)
{
	size_t count = MIN(graph->nodes.items[node].depth, limit);

	for (size_t i = count; i--; node = graph->nodes.items[node].parent)
		path[i] = node;
	return count;
}

uint32_t call_graph_skip(const struct call_graph *graph, uint32_t node)
{
	const struct call_node *nodes = graph->nodes.items;

	while (node != NO_ID && nodes[node].next_sibling == NO_ID)
		node = nodes[node].parent;
	return node == NO_ID ? NO_ID : nodes[node].next_sibling;
}

uint32_t call_graph_next(const struct call_graph *graph, uint32_t node)
{
	uint32_t child = graph->nodes.items[node].first_child;

	return child != NO_ID ? child : call_graph_skip(graph, node);
}

struct node_order {
	const struct call_graph *graph;
	node_compare_fn *compare;
	const void *context;
};

static int compare_siblings(const void *left, const void *right, void *context)
{
	const struct node_order *order = context;
	uint32_t a = *(const uint32_t *)left;
	uint32_t b = *(const uint32_t *)right;
	int result = order->compare ? order->compare(order->graph, a, b, order->context) : 0;

	return result ? result : COMPARE(a, b);
}

void call_graph_sort(struct call_graph *graph, node_compare_fn *compare, const void *context)
{
	struct node_order order = {graph, compare, context};
	struct call_node *nodes = graph->nodes.items;
	VECTOR(uint32_t) children = {0};

	vector_for_each(parent, &graph->nodes) {
		children.count = 0;
		for (uint32_t i = parent->first_child; i != NO_ID; i = nodes[i].next_sibling)
			vector_push(&children, i);
		if (children.count < 2)
			continue;
		vector_sort_with(&children, compare_siblings, &order);
		parent->last_child = NO_ID;
		vector_for_each(child, &children)
			link_last(nodes, *child);
	}
	vector_deinit(&children);
}

int call_graph_by_total(const struct call_graph *graph, uint32_t a, uint32_t b, const void *context)
{
	(void)context;
	return COMPARE(graph->nodes.items[b].total, graph->nodes.items[a].total);
}
