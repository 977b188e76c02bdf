/* For --count: turns events into numbers of calls from each caller to each callee. */
#pragma once

#include "utils/base/vector.h"
#include "utils/trace/writer.h"

/* The open calls of one stream. All zeros is empty. */
typedef VECTOR(uint32_t) caller_stack;

struct edge_counts;

struct edge_counts *edge_counts_create(void);
void edge_counts_destroy(struct edge_counts *counts);

void edge_counts_add(struct edge_counts *counts, caller_stack *callers, const struct event *events,
		     size_t count);
void edge_counts_add_edge(struct edge_counts *counts, const struct trace_edge *edge);
/* Moves what has been counted so far into the trace. */
void edge_counts_write(struct edge_counts *counts, struct trace_writer *writer);
