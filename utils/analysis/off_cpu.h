/* For each function, how much of its total time was spent off the CPU. */
#pragma once

#include "utils/reader/reader.h"

/* The marks of one stream since its last entry or exit. */
struct off_cpu_marks {
	uint64_t since; /* plus the pauses */
	uint64_t marked;
};

/*
 * Adds what the event says of time off the CPU that no call stands for. Older traces mark such time
 * inside pauses too, so a pause takes back what does not fit before it.
 */
static inline void off_cpu_marks_add(struct off_cpu_marks *marks, const struct event *event,
				     uint64_t *sum)
{
	if (LIKELY(event->kind <= EVENT_EXIT)) {
		*marks = (struct off_cpu_marks){event->time, 0};
	} else if (is_off_cpu_mark(event)) {
		marks->marked += event->duration;
		*sum += event->duration;
	} else if (is_pause(event)) {
		marks->since += event->duration;

		uint64_t excess = marks->marked - MIN(marks->marked, event->time - marks->since);

		excess = MIN(excess, MIN(event->self, *sum));
		marks->marked -= excess;
		*sum -= excess;
	}
}

struct off_cpu_sum {
	uint64_t total; /* a recursive function counts once; a suspended fiber is off the CPU too */
	uint64_t start; /* the clock at the entry of its outermost open call */
	uint32_t open_calls;
};

struct off_cpu_stats {
	const struct trace *trace;
	uint64_t clock; /* it runs while the stack that is being added is off the CPU */
	uint64_t last_time;
	struct off_cpu_marks marks;
	bool is_away;
	struct off_cpu_sum functions[]; /* by name_id */
};

/* The caller frees it. */
struct off_cpu_stats *off_cpu_stats_create(const struct trace *trace);
/* Each stream must come whole before the next. */
void off_cpu_stats_add(struct off_cpu_stats *stats, const struct batch *batch);
void off_cpu_stats_absorb(struct off_cpu_stats *stats, const struct off_cpu_stats *part);
