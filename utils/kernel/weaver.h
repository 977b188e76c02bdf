/*
 * Turns a lane's events into calls, to go between two events of the thread's own.
 *
 * A thread runs none of its code while it is in the kernel or off the CPU. So each such episode
 * goes whole between two of its events, even where the two clocks disagree a little. Nothing goes
 * inside one of ftr's pauses: durations leave all of that out, on the CPU or off it.
 */
#pragma once

#include "utils/base/text.h"
#include "utils/kernel/lane.h"
#include "utils/kernel/names.h"

/* How far the program's clock and the kernel's may be apart, in ns. */
#define CLOCK_DISAGREEMENT 5000

enum seam_kind {
	SEAM_BEFORE_EVENT, /* the thread's next event is at `time` */
	SEAM_SO_FAR,       /* it has no further event up to `time` */
	SEAM_AT_END,       /* it has ended */
};

/* A place in a stream. */
struct seam {
	enum seam_kind kind;
	uint32_t thread;
	uint64_t time;
	uint64_t waited; /* the length of a pause that ends at `time` */
	bool is_outside; /* no call is open */
};

struct open_kernel_call {
	uint32_t function;
	int depth;
};

struct weaver {
	struct kernel_names *names;
	VECTOR(struct event) events;
	string_vector texts; /* their payloads */
	VECTOR(struct open_kernel_call) calls;
};

void weaver_deinit(struct weaver *weaver);

/* Spends the lane's episodes that belong before the seam. The result lasts until the next call. */
size_t weaver_take(struct weaver *weaver, struct lane *lane, const struct seam *seam,
		   const struct event **events);
