/* Turns the columns of one stream's chunks back into events, and follows its stack. */
#pragma once

#include "utils/trace/chunk.h"

/* Beside the entry's flags. Like them it keeps a plain run from ending the call. */
#define CALL_HAS_PAUSED (1 << 8)

struct running_call {
	uint64_t start;
	uint64_t self_origin; /* `start` plus the time in ended callees, suspensions and pauses */
	uint64_t paused;      /* in itself and in ended callees */
	uint32_t function;
	uint32_t flags;
};

struct decoder {
	VECTOR(struct running_call) stack; /* the open calls, above one item for the stack itself */
	uint64_t time;
	uint64_t last_event_time; /* before `time` at the start of a chunk */
	uint32_t thread;
	bool is_suspended;

	/* What is left of the chunk. The caller may give its columns a slice at a time. */
	struct bytes columns[COLUMNS];
	uint64_t end_time;
	uint32_t clock_step;
	uint32_t function_count;
	uint32_t thread_count;
	bool failed; /* the columns made no sense, and the rest of them was dropped */
};

void decoder_init(struct decoder *decoder);
void decoder_deinit(struct decoder *decoder);

static inline size_t decoder_depth(const struct decoder *decoder)
{
	return decoder->stack.count - 1;
}

void decoder_begin_chunk(struct decoder *decoder, const struct trace *trace,
			 const struct trace_chunk *chunk);

static inline size_t decoder_events_left(const struct decoder *decoder)
{
	return decoder->columns[COLUMN_DELTAS].left;
}

/* Decodes up to `room` events, whose payloads point into the columns. Returns how many it kept. */
size_t decoder_run(struct decoder *decoder, struct event *events, size_t room);

/* Takes an event as a producer would give it, and fills in the rest. An exit needs an open call. */
void decoder_apply(struct decoder *decoder, struct event *event);

/* Moves the columns past one event without decoding it. Returns the bytes that it took. */
size_t columns_skip_event(struct bytes columns[COLUMNS]);
