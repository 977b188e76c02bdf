/* What the three kinds of flame graph (folded stacks, SVG and the page's) have in common. */
#pragma once

#include "utils/analysis/call_graph.h"

/* What a node adds to the width of its frame and of its callers' frames. */
typedef uint64_t node_amount_fn(const struct call_node *node);

/* Widths from this leave out the time for which a fiber was suspended, as totals would not. */
node_amount_fn node_self_time;
node_amount_fn node_calls;
node_amount_fn node_instructions;

/* Initializes the graph and reads it, for widths in instructions or in time. */
MUST_CHECK struct error *flame_read(struct call_graph *graph, const struct reader *reader,
				    bool by_instructions);

/* For each node, the amounts in it and below it. The caller frees the array. */
uint64_t *flame_widths(const struct call_graph *graph, node_amount_fn *amount);

typedef VECTOR(uint32_t) node_list;

/* Appends the `limit` nodes with the largest shares, in preorder. None may exceed its parent's. */
void flame_widest(const struct call_graph *graph, const double *shares, size_t limit,
		  node_list *nodes);
