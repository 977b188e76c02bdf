/* Turns the events of one stream into the columns of one chunk after another. */
#pragma once

#include "utils/trace/chunk.h"

/* All zeros, with `thread` set, is the start of a stream. */
struct encoder {
	struct text columns[COLUMNS];
	struct trace_chunk chunk; /* the one being filled */
	uint64_t tick;            /* of the last event */
	uint32_t thread;
	bool is_suspended;
	bool always_checkpoints;
	VECTOR(struct open_call) stack;
	size_t unchanged_depth;   /* the calls that have stayed open since the chunk began */
	uint64_t last_checkpoint; /* the events before it */
};

void encoder_deinit(struct encoder *encoder);

/* Takes events until the chunk is full. Returns how many. */
size_t encoder_append(struct encoder *encoder, const struct event *events, size_t count);
bool encoder_is_full(const struct encoder *encoder);

/* Completes `chunk`, which must have events. Once it is written, encoder_next_chunk follows. */
void encoder_seal(struct encoder *encoder);
void encoder_next_chunk(struct encoder *encoder);

/* The bytes that the columns hold on to. They can be released between chunks. */
size_t encoder_memory(const struct encoder *encoder);
void encoder_release(struct encoder *encoder);
