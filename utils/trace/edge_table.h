/* Sums calls by caller and callee. */
#pragma once

#include "utils/base/map.h"
#include "utils/base/vector.h"
#include "utils/trace/metadata.h"

/* All zeros is empty. */
struct edge_table {
	VECTOR(struct trace_edge) all; /* one for each pair, in the order of their first calls */
	struct map places;             /* in `all` */
};

void edge_table_add(struct edge_table *table, struct trace_edge edge);
/* Leaves it empty. */
void edge_table_deinit(struct edge_table *table);
