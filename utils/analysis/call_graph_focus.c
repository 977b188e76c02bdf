/* The graphs that are derived from a call graph, around one function. */
#include "utils/analysis/call_graph.h"

/* An array of ids that are all NO_ID. */
static uint32_t *no_ids(size_t count)
{
	uint32_t *ids = xcalloc(count + 1, sizeof(*ids));

	memset(ids, 0xff, count * sizeof(*ids));
	return ids;
}

static void init_with_root(struct call_graph *result, const struct call_graph *graph,
			   uint32_t function)
{
	call_graph_init(result, graph->trace);
	result->with_ranges = graph->with_ranges;

	struct call_node *root = &result->nodes.items[GRAPH_ROOT];

	root->calls = 0;
	root->function = function;
	if (function != NO_ID)
		root->name_id = graph->trace->functions.items[function].name_id;
}

/* Merges into `result` the nodes whose image is already its root, and all their descendants. */
static void merge_descendants(const struct call_graph *graph, uint32_t *image,
			      struct call_graph *result)
{
	for (uint32_t i = 0; i < graph->nodes.count; i++) {
		const struct call_node *node = &graph->nodes.items[i];

		if (i != GRAPH_ROOT && image[node->parent] != NO_ID)
			image[i] = call_graph_child(result, image[node->parent], node->function);
		if (image[i] != NO_ID)
			call_graph_merge_node(result, image[i], graph, i);
	}
}

void call_graph_callees(const struct call_graph *graph, uint32_t name_id, struct call_graph *result)
{
	AUTO_FREE uint32_t *image = no_ids(graph->nodes.count);

	init_with_root(result, graph, graph->trace->names.items[name_id]);
	for (uint32_t i = 0; i < graph->nodes.count; i++)
		if (graph->nodes.items[i].name_id == name_id)
			image[i] = GRAPH_ROOT;
	merge_descendants(graph, image, result);
}

void call_graph_subtree(const struct call_graph *graph, uint32_t node, struct call_graph *result)
{
	AUTO_FREE uint32_t *image = no_ids(graph->nodes.count);

	init_with_root(result, graph, graph->nodes.items[node].function);
	image[node] = GRAPH_ROOT;
	merge_descendants(graph, image, result);
}

uint32_t *call_graph_recursions(const struct call_graph *graph)
{
	const struct call_node *nodes = graph->nodes.items;
	AUTO_FREE uint32_t *innermost = no_ids(graph->trace->names.count);
	uint32_t *above = no_ids(graph->nodes.count);
	uint32_t open = NO_ID;

	for (uint32_t i = GRAPH_ROOT; i != NO_ID; i = call_graph_next(graph, i)) {
		for (; open != nodes[i].parent; open = nodes[open].parent)
			innermost[nodes[open].name_id] = above[open];
		open = i;
		if (nodes[i].name_id == NO_ID)
			continue;
		above[i] = innermost[nodes[i].name_id];
		innermost[nodes[i].name_id] = i;
	}
	return above;
}

/* For each node, its outermost ancestor of the same name, or itself. */
static uint32_t *find_outermost(const struct call_graph *graph, const uint32_t *above)
{
	uint32_t *outermost = no_ids(graph->nodes.count);

	for (uint32_t i = 0; i < graph->nodes.count; i++)
		outermost[i] = above[i] == NO_ID ? i : outermost[above[i]];
	return outermost;
}

/* For each node, the time in the next calls of its own function below it. */
static uint64_t *find_nested_times(const struct call_graph *graph, const uint32_t *above)
{
	uint64_t *nested = xcalloc(graph->nodes.count, sizeof(*nested));

	for (uint32_t i = 0; i < graph->nodes.count; i++)
		if (above[i] != NO_ID)
			nested[above[i]] += graph->nodes.items[i].total;
	return nested;
}

void call_graph_callers(const struct call_graph *graph, uint32_t name_id, struct call_graph *result)
{
	const struct call_node *nodes = graph->nodes.items;
	AUTO_FREE uint32_t *above = call_graph_recursions(graph);
	AUTO_FREE uint32_t *outermost = find_outermost(graph, above);
	AUTO_FREE uint64_t *nested = find_nested_times(graph, above);

	init_with_root(result, graph, graph->trace->names.items[name_id]);
	for (uint32_t callee = 0; callee < graph->nodes.count; callee++) {
		if (nodes[callee].name_id != name_id)
			continue;
		for (uint32_t at = callee, image = GRAPH_ROOT, steps = 0;; steps++) {
			call_graph_merge_node(result, image, graph, callee);
			result->nodes.items[image].total -=
				MIN(nested[callee], nodes[callee].total);
			at = nodes[steps < CALLERS_EXACT_DEPTH ? at : outermost[at]].parent;
			if (at == NO_ID || nodes[at].function == NO_ID)
				break;
			image = call_graph_child(result, image, nodes[at].function);
		}
	}
}
