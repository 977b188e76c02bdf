/* The slowest single calls, of one function or of all. */
#pragma once

#include "utils/analysis/call_graph.h"

struct slow_call {
	uint32_t stream;
	struct event entry; /* the payloads of both are copies that belong to the list */
	struct event exit;
	uint32_t node; /* its call path, in the list's graph */
};

struct slowest {
	uint32_t name_id; /* NO_ID for every function */
	size_t limit;
	VECTOR(struct slow_call) calls; /* slowest first */
	struct call_graph graph;        /* of all that was read */
	struct slowest_scan *scan;
};

void slowest_init(struct slowest *slowest, const struct trace *trace, uint32_t name_id,
		  size_t limit);
void slowest_deinit(struct slowest *slowest);

/* Reads the whole trace into a list that is still empty. */
MUST_CHECK struct error *slowest_read(struct slowest *slowest, const struct reader *reader);

/* Initializes `result` as the graph of that one call, reading only the chunks that hold it. */
void slowest_call_graph(const struct slowest *slowest, const struct slow_call *call,
			const struct reader *reader, struct call_graph *result);
