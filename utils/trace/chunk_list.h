/*
 * Where the chunks of one stream lie, in time and in the file. It is all that a reader keeps for
 * each chunk, so it is packed: most fields follow from the chunk before.
 */
#pragma once

#include "utils/base/bytes.h"
#include "utils/base/vector.h"

struct trace_chunk {
	uint64_t start_time;
	uint64_t end_time;
	uint64_t file_offset; /* of its columns */
	uint32_t file_size;
	uint32_t event_count;
	uint64_t earlier_events; /* in its stream, lost ones included */
	uint32_t sequence;       /* the same, for chunks */
	uint32_t first_thread;   /* the one that last ran the stack, at its start and at its end */
	uint32_t last_thread;
	uint32_t clock_step;
	uint32_t flags; /* enum chunk_flag */
};

/* The events of its stream up to its end. */
static inline uint64_t events_through(const struct trace_chunk *chunk)
{
	return chunk->earlier_events + chunk->event_count;
}

/* All zeros is empty. */
struct chunk_list {
	size_t count;
	struct trace_chunk last;
	struct text packed;
	VECTOR(size_t) groups; /* where each group but the first starts in `packed` */
};

void chunk_list_deinit(struct chunk_list *list);
void chunk_list_add(struct chunk_list *list, const struct trace_chunk *chunk);
/* All zeros past the end. */
struct trace_chunk chunk_list_at(const struct chunk_list *list, size_t index);

/* Goes through chunks in order, which is quicker. The list must not grow meanwhile. */
struct chunk_cursor {
	struct trace_chunk chunk;
	size_t index;
	struct bytes rest;
};

/* At the end of the list, and past it, `chunk` means nothing. */
struct chunk_cursor chunk_list_seek(const struct chunk_list *list, size_t index);
void chunk_cursor_step(struct chunk_cursor *cursor);

#define for_each_chunk(cursor, list, first, end)                                                \
	for (struct chunk_cursor cursor = chunk_list_seek(list, first); (cursor).index < (end); \
	     chunk_cursor_step(&(cursor)))
