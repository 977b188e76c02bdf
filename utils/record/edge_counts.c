#include "utils/record/edge_counts.h"

#include "utils/trace/edge_table.h"

#define CACHE_BITS 12

struct edge_counts {
	struct trace_edge cache[1 << CACHE_BITS];
	struct edge_table edges; /* what has left the cache */
};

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

void edge_counts_add_edge(struct edge_counts *counts, const struct trace_edge *edge)
{
	edge_table_add(&counts->edges, *edge);
}

static void evict(struct edge_counts *counts, struct trace_edge *cached)
{
	edge_counts_add_edge(counts, cached);
	cached->count = 0;
}

static inline void count_call(struct edge_counts *counts, uint32_t caller, uint32_t callee)
{
	struct trace_edge *cached =
		&counts->cache[map_pair_key(caller, callee) >> (64 - CACHE_BITS)];

	if (UNLIKELY(cached->caller != caller || cached->callee != callee)) {
		evict(counts, cached);
		*cached = (struct trace_edge){.caller = caller, .callee = callee};
	}
	cached->count++;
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
				count_call(counts, *top, event->function);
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
		evict(counts, &counts->cache[i]);
	vector_sort(&counts->edges.all, by_callee);
	vector_for_each(edge, &counts->edges.all)
		trace_writer_add_edge(writer, edge);
	edge_table_deinit(&counts->edges);
}
