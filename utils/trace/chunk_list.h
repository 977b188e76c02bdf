/*
 * Where the chunks of one stream lie, in time and in the file. It is all that a reader keeps for
 * each chunk, so it is packed, in groups that go on a shelf once they are full.
 */
#pragma once

#include "utils/base/bytes.h"
#include "utils/base/vector.h"
#include "utils/trace/shelf.h"

#define CHUNKS_IN_A_GROUP 64
/* A chunk has 11 fields, and a mask of them. */
#define LARGEST_CHUNK_GROUP (CHUNKS_IN_A_GROUP * 12 * VARINT_MAX_SIZE)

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

/* All zeros, with `shelf` set, is empty. */
struct chunk_list {
	struct shelf *shelf;
	size_t count;
	struct trace_chunk last;
	VECTOR(struct shelf_place) groups; /* the full ones */
	struct text last_group;
};

void chunk_list_deinit(struct chunk_list *list);
void chunk_list_add(struct chunk_list *list, const struct trace_chunk *chunk);
/* All zeros past the end. */
struct trace_chunk chunk_list_at(const struct chunk_list *list, size_t index);

/* Goes through chunks in order, which is quicker. It must not be copied, nor the list grow. */
struct chunk_cursor {
	struct trace_chunk chunk;
	size_t index;
	const struct chunk_list *list;
	struct bytes rest; /* of its group */
	uint8_t group[LARGEST_CHUNK_GROUP];
};

/* At the end of the list, and past it, `chunk` is all zeros. Returns the cursor. */
struct chunk_cursor *chunk_cursor_seek(struct chunk_cursor *cursor, const struct chunk_list *list,
				       size_t index);
void chunk_cursor_step(struct chunk_cursor *cursor);

/* Declares `at` as a pointer to a cursor. */
#define for_each_chunk(at, list, first, end)                                              \
	for (struct chunk_cursor cursor_, *at = chunk_cursor_seek(&cursor_, list, first); \
	     (at)->index < (end); chunk_cursor_step(at))
