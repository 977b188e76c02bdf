#include "utils/reader/open_calls.h"

/* The nearest checkpoint at or before the chunk, unless chunks are missing in between. */
static size_t earliest_needed(const struct chunk_list *chunks, size_t index)
{
	struct trace_chunk chunk = chunk_list_at(chunks, index);

	for (; index && !(chunk.flags & CHUNK_CHECKPOINT); index--) {
		struct trace_chunk before = chunk_list_at(chunks, index - 1);

		if (events_through(&before) != chunk.earlier_events)
			break;
		chunk = before;
	}
	return index;
}

static void forget_all(struct open_calls_at *open)
{
	open->calls.count = 0;
	open->unknown = SIZE_MAX;
}

static void keep_outermost(struct open_calls_at *open, size_t kept)
{
	if (kept < open->unknown || kept - open->unknown > open->calls.count) {
		open->calls.count = 0;
		open->unknown = kept;
	} else {
		open->calls.count = kept - open->unknown;
	}
}

static uint64_t ticks_to_time(const struct trace_chunk *chunk, uint64_t ticks)
{
	return ticks > chunk->start_time / chunk->clock_step ? chunk->start_time
							     : ticks * chunk->clock_step;
}

/* Goes from the calls at the start of the chunk before to those at the start of this one. */
static void apply_changes(struct open_calls_at *open, const struct trace *trace,
			  const struct trace_chunk *chunk, struct bytes column)
{
	uint64_t tick = 0;

	open->last_time = chunk->start_time - ticks_to_time(chunk, bytes_varint(&column));
	uint64_t kept = bytes_varint(&column);
	uint64_t count = bytes_varint(&column);

	/* Only a checkpoint can list more calls than one chunk can begin. */
	if (kept && count > CHUNK_MAX_EVENTS) {
		forget_all(open);
		return;
	}
	keep_outermost(open, kept);
	for (; count; count--) {
		uint32_t function = bytes_varint32(&column);
		uint32_t flags = bytes_varint(&column) & ENTRY_FLAGS;

		tick += bytes_varint(&column);
		if (column.failed || function >= trace->functions.count) {
			forget_all(open);
			return;
		}
		*vector_add(&open->calls) =
			(struct open_call){ticks_to_time(chunk, tick), function, flags};
	}
}

struct open_calls_at find_open_calls(struct pass *pass, const struct trace_stream *stream,
				     size_t chunk, const struct chunk_data *data)
{
	struct chunk_cursor at;
	struct open_calls_at open = {0};

	forget_all(&open);
	chunk_cursor_seek(&at, &stream->chunks, earliest_needed(&stream->chunks, chunk));
	for (; at.index < chunk; chunk_cursor_step(&at)) {
		if (chunk_load(&pass->loader, pass->trace, &at.chunk, &pass->spare)) {
			apply_changes(&open, pass->trace, &at.chunk,
				      pass->spare.columns[COLUMN_STACK]);
		} else {
			trace_note_damaged_chunk(pass->trace, &at.chunk);
			forget_all(&open);
		}
	}
	apply_changes(&open, pass->trace, &at.chunk, data->columns[COLUMN_STACK]);
	return open;
}
