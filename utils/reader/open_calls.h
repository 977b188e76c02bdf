/* Finds the calls that are open at the start of a chunk, without reading the events before it. */
#pragma once

#include "utils/reader/pass.h"

struct open_calls_at {
	VECTOR(struct open_call) calls; /* outermost first; `tick` is in ns here */
	size_t unknown;                 /* calls around those, which only damaged chunks list */
	uint64_t last_time;             /* of the event before the chunk */
};

/* `data` holds that chunk of the stream. The caller frees the vector. */
struct open_calls_at find_open_calls(struct pass *pass, const struct trace_stream *stream,
				     size_t chunk, const struct chunk_data *data);
