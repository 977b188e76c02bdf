/* A line on the terminal that shows how far long work has come. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct progress {
	const char *activity;
	uint64_t next_draw; /* ns on the monotonic clock */
	bool is_enabled;
	bool is_drawn;
};

/* Nothing is drawn in the first second, nor unless stderr is a terminal. */
void progress_init(struct progress *progress, const char *activity);
/* A progress_fn whose context is the struct. One thread at a time may call it. */
bool progress_update(void *context, double done);
/* Erases the line, and draws no more. */
void progress_stop(struct progress *progress);
