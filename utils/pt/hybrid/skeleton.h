/*
 * The calls that libmcount recorded, each with its arguments and its result, as a list for each
 * thread. They lie in a file that has no name, as they may be more than fits in memory.
 */
#pragma once

#include "utils/trace/trace.h"

/* Calls are named by their place in the file, which grows with their time. 0 is none. */
struct hooked_call {
	uint64_t next;
	uint64_t entry_time; /* both on the packets' clock */
	uint64_t exit_time;
	uint64_t result; /* its place */
	uint32_t function;
	uint16_t arguments_size;
	uint16_t result_size;
	uint8_t entry_flags;
	uint8_t exit_flags;
	uint8_t arguments[];
};

struct call_list {
	uint64_t first;
	uint64_t last;
	uint64_t count;
};

struct skeleton {
	struct trace *trace;
	int64_t clock_offset;
	struct call_list *lists; /* by the trace's thread */
	int fd;
	uint8_t *file;
	uint64_t size;
	uint64_t capacity;
};

/* Reads the trace in this directory, and keeps it open. */
MUST_CHECK struct error *skeleton_create(const char *directory, enum demangle_style style,
					 int64_t clock_offset, struct skeleton **skeleton);
/* It may be NULL. */
void skeleton_destroy(struct skeleton *skeleton);

static inline struct hooked_call *skeleton_call(const struct skeleton *skeleton, uint64_t place)
{
	return (struct hooked_call *)(skeleton->file + place);
}

/* Moves the calls of `later` to the end of `list`. */
void skeleton_join(const struct skeleton *skeleton, struct call_list *list,
		   struct call_list *later);
/* Those that are still in its own lists. */
uint64_t skeleton_calls_left(const struct skeleton *skeleton);
