/*
 * Where the slowest calls of every function are in the replay. They are the calls of slowest.h, but
 * one reading finds them for all functions, because it keeps only the numbers of their lines.
 */
#pragma once

#include "utils/analysis/call_line.h"

struct slow_line {
	uint64_t duration;
	uint64_t end_time;
	uint64_t number; /* of the line that ends the call */
	uint32_t stream;
};

struct slow_list {
	VECTOR(struct slow_line) calls; /* slowest first, once finished */
	uint64_t threshold;             /* a call must take this long to join */
};

struct slow_lines {
	size_t limit;
	VECTOR(struct slow_list) lists;     /* by name_id */
	VECTOR(struct slow_list *) list_of; /* by function */
};

void slow_lines_init(struct slow_lines *slow, const struct trace *trace, size_t limit);
void slow_lines_deinit(struct slow_lines *slow);

/* The line must have an exit. */
void slow_lines_add(struct slow_lines *slow, const struct call_line *line, uint64_t number);
void slow_lines_finish(struct slow_lines *slow);

/* A quick look, before slow_lines_add. */
static inline bool slow_lines_may_want(const struct slow_lines *slow, const struct event *exit)
{
	return exit->duration >= slow->list_of.items[exit->function]->threshold;
}
