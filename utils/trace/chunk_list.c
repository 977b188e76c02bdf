#include "utils/trace/chunk_list.h"

/* How a chunk differs from what the one before suggests. Those that are seldom 0 come first. */
enum surprise {
	PAUSE,
	DURATION,
	FILE_GAP,
	FILE_SIZE,
	EVENT_COUNT,
	FLAGS,
	LAST_THREAD,
	FIRST_THREAD,
	LOST_EVENTS,
	LOST_CHUNKS,
	CLOCK_STEP,
	SURPRISES,
};

_Static_assert((SURPRISES + 1) * VARINT_MAX_SIZE * CHUNKS_IN_A_GROUP <= LARGEST_CHUNK_GROUP,
	       "a cursor holds any group");

static void compare(const struct trace_chunk *before, const struct trace_chunk *chunk,
		    uint64_t surprises[SURPRISES])
{
	surprises[PAUSE] = chunk->start_time - before->end_time;
	surprises[DURATION] = chunk->end_time - chunk->start_time;
	surprises[FILE_GAP] = chunk->file_offset - (before->file_offset + before->file_size);
	surprises[FILE_SIZE] = chunk->file_size;
	surprises[EVENT_COUNT] = chunk->event_count ^ before->event_count;
	surprises[FLAGS] = chunk->flags ^ before->flags;
	surprises[LAST_THREAD] = chunk->last_thread ^ before->last_thread;
	surprises[FIRST_THREAD] = chunk->first_thread ^ before->last_thread;
	surprises[LOST_EVENTS] = chunk->earlier_events - events_through(before);
	surprises[LOST_CHUNKS] = chunk->sequence - before->sequence - 1;
	surprises[CLOCK_STEP] = chunk->clock_step ^ before->clock_step;
}

static struct trace_chunk follow(const struct trace_chunk *before,
				 const uint64_t surprises[SURPRISES])
{
	uint64_t start_time = before->end_time + surprises[PAUSE];

	return (struct trace_chunk){
		.start_time = start_time,
		.end_time = start_time + surprises[DURATION],
		.file_offset = before->file_offset + before->file_size + surprises[FILE_GAP],
		.file_size = surprises[FILE_SIZE],
		.event_count = before->event_count ^ surprises[EVENT_COUNT],
		.flags = before->flags ^ surprises[FLAGS],
		.last_thread = before->last_thread ^ surprises[LAST_THREAD],
		.first_thread = before->last_thread ^ surprises[FIRST_THREAD],
		.earlier_events = events_through(before) + surprises[LOST_EVENTS],
		.sequence = before->sequence + 1 + surprises[LOST_CHUNKS],
		.clock_step = before->clock_step ^ surprises[CLOCK_STEP],
	};
}

/* A mask of those that are not 0, and then these. */
static void put_surprises(struct text *out, const uint64_t surprises[SURPRISES])
{
	unsigned int mask = 0;

	for (size_t i = 0; i < SURPRISES; i++)
		mask |= (surprises[i] != 0) << i;
	put_varint(out, mask);
	for (size_t i = 0; i < SURPRISES; i++) {
		if (surprises[i])
			put_varint(out, surprises[i]);
	}
}

static void take_surprises(struct bytes *bytes, uint64_t surprises[SURPRISES])
{
	uint64_t mask = bytes_varint(bytes);

	for (size_t i = 0; i < SURPRISES; i++)
		surprises[i] = mask >> i & 1 ? bytes_varint(bytes) : 0;
}

void chunk_list_deinit(struct chunk_list *list)
{
	vector_deinit(&list->groups);
	text_deinit(&list->last_group);
}

/* The first chunk of a group is packed by itself, so that a cursor can start there. */
static void begin_group(struct chunk_list *list)
{
	struct text *full = &list->last_group;

	vector_push(&list->groups, shelf_put(list->shelf, full->data, full->length));
	full->length = 0;
	list->last = (struct trace_chunk){0};
}

void chunk_list_add(struct chunk_list *list, const struct trace_chunk *chunk)
{
	uint64_t surprises[SURPRISES];

	if (list->count && list->count % CHUNKS_IN_A_GROUP == 0)
		begin_group(list);
	compare(&list->last, chunk, surprises);
	put_surprises(&list->last_group, surprises);
	list->last = *chunk;
	list->count++;
}

static struct bytes load_group(struct chunk_cursor *cursor)
{
	const struct chunk_list *list = cursor->list;
	size_t group = cursor->index / CHUNKS_IN_A_GROUP;

	if (group == list->groups.count)
		return bytes_of(list->last_group.data, list->last_group.length);
	shelf_get(list->shelf, list->groups.items[group], cursor->group);
	return bytes_of(cursor->group, list->groups.items[group].size);
}

static void unpack(struct chunk_cursor *cursor)
{
	uint64_t surprises[SURPRISES];

	if (cursor->index >= cursor->list->count) {
		cursor->chunk = (struct trace_chunk){0};
		return;
	}
	if (cursor->index % CHUNKS_IN_A_GROUP == 0) {
		cursor->chunk = (struct trace_chunk){0};
		cursor->rest = load_group(cursor);
	}
	take_surprises(&cursor->rest, surprises);
	cursor->chunk = follow(&cursor->chunk, surprises);
}

void chunk_cursor_step(struct chunk_cursor *cursor)
{
	cursor->index++;
	unpack(cursor);
}

struct chunk_cursor *chunk_cursor_seek(struct chunk_cursor *cursor, const struct chunk_list *list,
				       size_t index)
{
	cursor->list = list;
	cursor->index = index - index % CHUNKS_IN_A_GROUP;
	unpack(cursor);
	while (cursor->index < index)
		chunk_cursor_step(cursor);
	return cursor;
}

struct trace_chunk chunk_list_at(const struct chunk_list *list, size_t index)
{
	struct chunk_cursor cursor;

	return index + 1 == list->count ? list->last
					: chunk_cursor_seek(&cursor, list, index)->chunk;
}
