/* Reads a task's ring, and gives its records to the builder. */
#pragma once

#include "utils/record/task.h"

enum ring_result {
	RING_EMPTY,
	RING_HAS_MORE,     /* it has had its turn */
	RING_AT_LIMIT,     /* the next call is later than was asked for */
	RING_NEEDS_OTHERS, /* see builder.h */
};

#define NO_TIME_LIMIT UINT64_MAX

void ring_cursor_init(struct ring_cursor *cursor, struct arena *arena, uint32_t ring);

/* With the last two results, `next_time` is that of the record that comes next. */
enum ring_result read_ring(struct workshop *shop, struct task *task, uint64_t time_limit,
			   uint64_t *next_time);

/* Finds the next call that may switch tracing, up to this time, and notes it in the cursor. */
void ring_look_ahead(struct workshop *shop, struct ring_cursor *cursor, uint64_t time_limit);
