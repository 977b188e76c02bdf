#include "utils/trace/edge_table.h"

void edge_table_add(struct edge_table *table, struct trace_edge edge)
{
	uint64_t pair = map_pair_key(edge.caller, edge.callee);
	const uint64_t *place = map_find(&table->places, pair);

	if (place) {
		table->all.items[*place].count += edge.count;
	} else if (edge.count) {
		map_set(&table->places, pair, table->all.count);
		vector_push(&table->all, edge);
	}
}

void edge_table_deinit(struct edge_table *table)
{
	vector_deinit(&table->all);
	map_deinit(&table->places);
}
