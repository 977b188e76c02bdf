#include "utils/analysis/graph_fields.h"

#include "utils/analysis/function_stats.h"
#include "utils/analysis/functions.h"
#include "utils/base/units.h"

static const struct field columns[GRAPH_FIELDS] = {
	[GRAPH_TOTAL] = {"total", "TOTAL TIME", DURATION_WIDTH, FIELD_DURATION, 0, "total-time"},
	[GRAPH_SELF] = {"self", "SELF TIME", DURATION_WIDTH, FIELD_DURATION, 0, "self-time"},
	[GRAPH_ADDRESS] = {"addr", "ADDRESS  ", 12, FIELD_ADDRESS, 0, "address"},
	[GRAPH_TOTAL_AVG] = {"total-avg", "TOTAL AVG", DURATION_WIDTH, FIELD_DURATION, 0, "avg"},
	[GRAPH_TOTAL_MIN] = {"total-min", "TOTAL MIN", DURATION_WIDTH, FIELD_DURATION, STATS_RANGE,
			     "min"},
	[GRAPH_TOTAL_MAX] = {"total-max", "TOTAL MAX", DURATION_WIDTH, FIELD_DURATION, STATS_RANGE,
			     "max"},
	[GRAPH_SELF_AVG] = {"self-avg", "SELF AVG", DURATION_WIDTH, FIELD_DURATION, 0, NULL},
	[GRAPH_SELF_MIN] = {"self-min", "SELF MIN", DURATION_WIDTH, FIELD_DURATION, STATS_RANGE,
			    NULL},
	[GRAPH_SELF_MAX] = {"self-max", "SELF MAX", DURATION_WIDTH, FIELD_DURATION, STATS_RANGE,
			    NULL},
	[GRAPH_CALLS] = {"call", "CALLS", 10, FIELD_NUMBER, 0, "calls"},
};

const struct field_set graph_fields = {columns, GRAPH_FIELDS, "func"};

static uint64_t range_value(const struct call_range *range, enum graph_field field)
{
	switch (field) {
	case GRAPH_TOTAL_MIN:
		return range->total_min;
	case GRAPH_TOTAL_MAX:
		return range->total_max;
	case GRAPH_SELF_MIN:
		return range->self_min;
	default:
		return range->self_max;
	}
}

uint64_t graph_field_value(const struct call_graph *graph, uint32_t node, enum graph_field field)
{
	const struct call_node *sums = &graph->nodes.items[node];

	if (sums->function == NO_ID && field != GRAPH_TOTAL)
		return NO_VALUE;
	switch (field) {
	case GRAPH_TOTAL:
		return sums->total;
	case GRAPH_SELF:
		return sums->self;
	case GRAPH_CALLS:
		return sums->calls;
	case GRAPH_ADDRESS:
		return function_address(graph->trace, sums->function);
	case GRAPH_TOTAL_AVG:
		return sums->calls ? sums->total / sums->calls : NO_VALUE;
	case GRAPH_SELF_AVG:
		return sums->calls ? sums->self / sums->calls : NO_VALUE;
	default:
		if (!sums->calls || !graph->with_ranges)
			return NO_VALUE;
		return range_value(&graph->ranges.items[node], field);
	}
}

int call_graph_by_keys(const struct call_graph *graph, uint32_t a, uint32_t b, const void *context)
{
	const struct sort_keys *keys = context;
	int order = 0;

	for (unsigned int i = 0; i < keys->count && !order; i++) {
		unsigned int key = keys->keys[i];

		if (key == SORT_BY_NAME)
			order = strcmp(call_graph_name(graph, a), call_graph_name(graph, b));
		else
			order = field_compare(&columns[key], graph_field_value(graph, a, key),
					      graph_field_value(graph, b, key));
	}
	return order;
}
