#include "utils/record/edge_counts.h"

struct edge_counts *edge_counts_create(void)
{
	return xcalloc(1, sizeof(struct edge_counts));
}

void edge_counts_destroy(struct edge_counts *counts)
{
	if (!counts)
		return;
	edge_table_deinit(&counts->edges);
	free(counts);
}

void edge_counts_evict(struct edge_counts *counts, struct trace_edge *cached)
{
	edge_table_add(&counts->edges, *cached);
	cached->count = 0;
}

void edge_counts_add(struct edge_counts *counts, caller_stack *callers, const struct event *events,
		     size_t count)
{
	if (!callers->count)
		vector_push(callers, NO_ID);
	vector_reserve(callers, callers->count + count);

	uint32_t *top = vector_last(callers);

	for (const struct event *event = events; event < events + count; event++) {
		if (event->kind == EVENT_ENTRY) {
			if (LIKELY(!(event->flags & EVENT_INHERITED)))
				edge_counts_add_call(counts, *top, event->function);
			*++top = event->function;
		} else if (event->kind == EVENT_EXIT && top != callers->items) {
			top--;
		}
	}
	callers->count = top - callers->items + 1;
}

static int by_callee(const void *left, const void *right)
{
	const struct trace_edge *a = left;
	const struct trace_edge *b = right;

	return COMPARE(a->callee, b->callee) ?: COMPARE(a->caller, b->caller);
}

/* Ids are in the order of first calls, and so the edges are too. */
void edge_counts_write(struct edge_counts *counts, struct trace_writer *writer)
{
	for (size_t i = 0; i < ARRAY_SIZE(counts->cache); i++)
		edge_counts_evict(counts, &counts->cache[i]);
	vector_sort(&counts->edges.all, by_callee);
	vector_for_each(edge, &counts->edges.all)
		trace_writer_add_edge(writer, edge);
	edge_table_deinit(&counts->edges);
}
