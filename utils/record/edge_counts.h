/* For --count: turns events into numbers of calls from each caller to each callee. */
#pragma once

#include "utils/base/vector.h"
#include "utils/trace/edge_table.h"
#include "utils/trace/writer.h"

/* The open calls of one stream. All zeros is empty. */
typedef VECTOR(uint32_t) caller_stack;

#define EDGE_CACHE_BITS 12

struct edge_counts {
	struct trace_edge cache[1 << EDGE_CACHE_BITS];
	struct edge_table edges; /* what has left the cache */
};

struct edge_counts *edge_counts_create(void);
void edge_counts_destroy(struct edge_counts *counts);

void edge_counts_add(struct edge_counts *counts, caller_stack *callers, const struct event *events,
		     size_t count);
void edge_counts_evict(struct edge_counts *counts, struct trace_edge *cached);

static inline void edge_counts_add_call(struct edge_counts *counts, uint32_t caller,
					uint32_t callee)
{
	struct trace_edge *cached =
		&counts->cache[map_pair_key(caller, callee) >> (64 - EDGE_CACHE_BITS)];

	if (UNLIKELY(cached->caller != caller || cached->callee != callee)) {
		edge_counts_evict(counts, cached);
		*cached = (struct trace_edge){.caller = caller, .callee = callee};
	}
	cached->count++;
}

/* Moves what has been counted so far into the trace. */
void edge_counts_write(struct edge_counts *counts, struct trace_writer *writer);
