/* Statistics for each thread. */
#pragma once

#include "utils/analysis/off_cpu.h"

struct task_sums {
	uint64_t calls;
	uint64_t self;  /* time running inside traced calls, on any stack */
	uint64_t total; /* the same, or if it is more, the time its own stack had a call open */
	uint64_t own_stack_time;
	uint64_t off_cpu; /* a part of `self` */
	uint64_t blocked; /* a part of `off_cpu`, as far as the filter has kept its calls */
};

struct task_stats {
	const struct trace *trace;
	VECTOR(struct task_sums) tasks; /* by thread */

	/* The stream that is being added. */
	uint32_t stream;
	uint64_t outermost_start; /* plus the pauses since */
	uint64_t last_time;
	struct off_cpu_marks marks;
	bool is_suspended;
};

void task_stats_init(struct task_stats *stats, const struct trace *trace);
void task_stats_deinit(struct task_stats *stats);

/* Each stream must come whole before the next, as from reader_by_stream. */
void task_stats_add(struct task_stats *stats, const struct batch *batch);
/* Adds the whole trace. */
MUST_CHECK struct error *task_stats_read(struct task_stats *stats, const struct reader *reader);
