/* One traced thread, for as long as it has a ring. */
#pragma once

#include "utils/record/ring_cursor.h"
#include "utils/record/stack.h"
#include "utils/record/survey.h"

struct task {
	struct ring_cursor cursor;
	struct ring owner; /* a copy of what it said of itself */
	uint32_t thread;
	struct trace_thread description;
	char name[sizeof(((struct ring *)0)->name) + 1];

	struct address_space *space;
	struct stack *home;   /* its own stack */
	struct stack *stack;  /* the one that it runs, or NULL */
	struct survey survey; /* for the next record only */
	bool has_calls;
	uint64_t paused; /* the sum of the pauses that have been marked */

	bool is_being_read;
	bool others_are_read; /* up to its next record */
	bool has_ended;
	uint64_t process_end; /* 0 unless it lasted as long as its process */
	uint64_t next_name_check;
};

/* The open calls of a thread when it forked. */
struct fork_snapshot {
	uint32_t serial;
	frame_vector frames;
};

/* What all tasks share. */
struct workshop {
	struct tick_clock clock;
	struct sites sites;
	struct outlet outlet;
	struct trace_status status;
	VECTOR(struct fork_snapshot) forks; /* the oldest first */
};
