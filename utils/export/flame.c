#include "utils/export/flame.h"

uint64_t *flame_running_times(const struct call_graph *graph)
{
	uint64_t *times = xcalloc(graph->nodes.count, sizeof(*times));

	for (size_t i = graph->nodes.count - 1; i > GRAPH_ROOT; i--) {
		const struct call_node *node = &graph->nodes.items[i];

		times[i] += node->self;
		times[node->parent] += times[i];
	}
	return times;
}

static int widest_first(const struct call_graph *graph, uint32_t a, uint32_t b, const void *context)
{
	const uint64_t *widths = context;

	(void)graph;
	return COMPARE(widths[b], widths[a]);
}

void flame_sort(struct call_graph *graph, const uint64_t *widths)
{
	call_graph_sort(graph, widest_first, widths);
}
