/* The calls that were open when the program's threads ended, to show after a crash. */
#pragma once

#include "utils/record/task.h"

#define LAST_CALLS_THREADS 4

struct last_calls {
	uint32_t image;
	size_t thread_count; /* with those that are not kept */
	struct {
		uint64_t time;
		char *lines;
	} threads[LAST_CALLS_THREADS]; /* the one with the latest call first */
};

void last_calls_deinit(struct last_calls *calls);
void last_calls_add(struct last_calls *calls, const struct task *task,
		    const struct functions *functions);
/* Several lines for each thread; nothing if no call was open. */
void last_calls_describe(const struct last_calls *calls, struct text *out);
