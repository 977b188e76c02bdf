/* The parts of a recording, for the two files that set it up and run it. */
#pragma once

#include "utils/record/child.h"
#include "utils/record/flight.h"
#include "utils/record/planner.h"
#include "utils/record/recorder.h"
#include "utils/record/tasks.h"

struct recording {
	const struct record_settings *settings;
	notice_fn *notice;
	struct filter_rules *rules;
	struct filter *filter;
	struct trace_writer *writer;
	struct child child;
	struct kernel_activity *kernel;
	struct counter_setup counters;
	struct arena arena;
	struct code_files files;
	struct functions functions;
	struct planner planner;
	struct tasks tasks;
	struct workshop shop;
	struct flight flight;
	uint64_t exit_time; /* the program's */
};

/* Serves the traced processes until the last has ended, and reads their rings to the end. */
void recording_run(struct recording *recording);

/* Brings the status up to date with what the runtime and the kernel have lost. */
void recording_copy_losses(struct recording *recording, bool is_final);

/* True if a process has called for the recorder since it stopped. For a `struct demand`. */
bool recording_is_needed(const void *arena);
