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

static int greatest_first(const void *a, const void *b)
{
	return COMPARE(*(const double *)b, *(const double *)a);
}

/* Frames above `share` are kept, and the first `ties` of those that equal it. */
struct cutoff {
	double share;
	size_t ties;
};

static struct cutoff find_cutoff(const double *shares, size_t count, size_t limit)
{
	if (count <= limit)
		return (struct cutoff){0, count};

	AUTO_FREE double *sorted = xmemdup(shares, count * sizeof(*shares));

	qsort(sorted, count, sizeof(*sorted), greatest_first);
	struct cutoff cutoff = {sorted[limit - 1], 0};

	for (size_t i = 0; i < limit; i++)
		cutoff.ties += sorted[i] == cutoff.share;
	return cutoff;
}

static bool passes_cutoff(struct cutoff *cutoff, double share)
{
	if (share != cutoff->share || !cutoff->ties)
		return share > cutoff->share;
	cutoff->ties--;
	return true;
}

void flame_widest(const struct call_graph *graph, const double *shares, size_t limit,
		  node_list *nodes)
{
	struct cutoff cutoff = find_cutoff(shares, graph->nodes.count, limit);

	for (uint32_t node = GRAPH_ROOT; node != NO_ID;) {
		if (passes_cutoff(&cutoff, shares[node])) {
			vector_push(nodes, node);
			node = call_graph_next(graph, node);
		} else {
			node = call_graph_skip(graph, node);
		}
	}
}
