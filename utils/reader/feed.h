/*
 * Holds the columns of the chunk that one stream is at.
 *
 * When thousands of streams are merged, their chunks do not all fit in memory. A feed then holds a
 * slice of its chunk, and loads the chunk again for the next slice.
 */
#pragma once

#include "utils/reader/pass.h"

/* All zeros, with `pass` set, is ready for use. */
struct feed {
	struct pass *pass;
	struct chunk_data data;
	size_t held_bytes; /* its share of the pass's */
	struct trace_chunk chunk;
	size_t given[COLUMNS]; /* bytes of each column */
	struct order *order;
};

void feed_deinit(struct feed *feed);

/* Loads the chunk into `data`. False if it is damaged, which is noted in the trace. */
bool feed_load(struct feed *feed, const struct trace_chunk *chunk);
/* Says which chunk the next feed_load will name. */
void feed_announce(struct feed *feed, const struct trace_chunk *chunk);

static inline bool feed_has_more(const struct feed *feed)
{
	return feed->given[COLUMN_DELTAS] < feed->chunk.event_count;
}

/* The next whole events of the chunk, valid until the feed is used again; none on damage. */
void feed_next(struct feed *feed, struct bytes columns[COLUMNS]);
/* Drops the rest of the chunk, and notes it as damaged. */
void feed_reject(struct feed *feed);
