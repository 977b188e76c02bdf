/* What the three kinds of flame graph (folded stacks, SVG and the page's) have in common. */
#pragma once

#include "utils/analysis/call_graph.h"

/*
 * For each node, the self time in it and below it. Unlike a total, this leaves out the time for
 * which a fiber was suspended. The caller frees the array.
 */
uint64_t *flame_running_times(const struct call_graph *graph);

/* Orders every node's children by their widths, widest first. */
void flame_sort(struct call_graph *graph, const uint64_t *widths);
