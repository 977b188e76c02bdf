/* The columns of a call graph. One whose `needs` is not 0 wants a graph `with_ranges`. */
#pragma once

#include "utils/analysis/call_graph.h"
#include "utils/analysis/fields.h"

enum graph_field {
	GRAPH_TOTAL,
	GRAPH_SELF,
	GRAPH_ADDRESS,
	GRAPH_TOTAL_AVG,
	GRAPH_TOTAL_MIN,
	GRAPH_TOTAL_MAX,
	GRAPH_SELF_AVG,
	GRAPH_SELF_MIN,
	GRAPH_SELF_MAX,
	GRAPH_CALLS,
	GRAPH_FIELDS,
};

extern const struct field_set graph_fields;

/* May be NO_VALUE. */
uint64_t graph_field_value(const struct call_graph *graph, uint32_t node, enum graph_field field);
/* For call_graph_sort, with a struct sort_keys as the context. */
node_compare_fn call_graph_by_keys;
