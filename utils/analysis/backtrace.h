/* Finds the true callers of a call, those that the filters hide included. */
#pragma once

#include "utils/reader/reader.h"

/* Set `unfiltered.trace` and zero the rest. Asking in time order within a stream is fastest. */
struct backtrace {
	struct reader unfiltered;
	VECTOR(uint32_t) functions; /* the answer, outermost first, ending with the call itself */

	struct cursor *cursor;
	struct batch rest; /* what the cursor gave and was not looked at yet */
	size_t chunk;
};

void backtrace_deinit(struct backtrace *backtrace);
/* False if the entry is not in the stream. */
bool backtrace_find(struct backtrace *backtrace, uint32_t stream, const struct event *entry);

/* The chunk from which a cursor meets every event of the stream at this time or later. */
size_t stream_chunk_before(const struct trace *trace, uint32_t stream, uint64_t time);
