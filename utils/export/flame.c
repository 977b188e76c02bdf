#include "utils/export/flame.h"

uint64_t node_self_time(const struct call_node *node)
{
	return node->self;
}

uint64_t node_calls(const struct call_node *node)
{
	return node->calls;
}

uint64_t *flame_widths(const struct call_graph *graph, node_amount_fn *amount)
{
	uint64_t *widths = xcalloc(graph->nodes.count, sizeof(*widths));

	for (size_t i = graph->nodes.count - 1; i > GRAPH_ROOT; i--) {
		const struct call_node *node = &graph->nodes.items[i];

		widths[i] += amount(node);
		widths[node->parent] += widths[i];
	}
	return widths;
}
