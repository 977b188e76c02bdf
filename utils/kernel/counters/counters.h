/* The counters of one recording: which are read, and what the runtime's numbers mean. */
#pragma once

#include "utils/kernel/counters/pmu_events.h"
#include "utils/trace/reading.h"
#include "utils/trace/writer.h"

/* All zeros reads none. */
struct counter_setup {
	unsigned int sources; /* masks of COUNTER_BIT: all of them, and the one for top-down */
	unsigned int topdown;
	struct pmu_events events[COUNTER_SOURCES];
};

/* Refuses what this machine cannot count. `topdown_level` may be 0. */
MUST_CHECK struct error *counter_setup_init(struct counter_setup *setup, unsigned int sources,
					    unsigned int topdown_level);
void counter_setup_write_facts(const struct counter_setup *setup, struct trace_writer *writer);

/* A reading as the runtime sent it. */
struct raw_reading {
	enum counter_source source;
	bool is_taken;
	uint64_t numbers[READING_NUMBERS];
};

struct reading reading_at_entry(const struct counter_setup *setup, const struct raw_reading *entry);
/* One of the two may be NULL. */
struct reading reading_of_change(const struct counter_setup *setup, const struct raw_reading *entry,
				 const struct raw_reading *exit);
