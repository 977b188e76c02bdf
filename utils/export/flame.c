#include "utils/export/flame.h"

#include "utils/analysis/functions.h"

uint64_t node_self_time(const struct call_node *node)
{
	return node->self;
}

uint64_t node_calls(const struct call_node *node)
{
	return node->calls;
}

uint64_t node_instructions(const struct call_node *node)
{
	return node->instructions;
}

struct error *flame_read(struct call_graph *graph, const struct reader *reader,
			 bool by_instructions)
{
	call_graph_init(graph, reader->trace);
	if (by_instructions) {
		TRY(require_weights(reader->trace, "--size-by=insn"));
		graph->stubs = function_of_stubs(reader->trace);
	}
	return call_graph_read(graph, reader);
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
