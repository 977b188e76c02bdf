/*
 * What the counters said at a call's entry, or how they changed up to its exit. Each is the payload
 * of a MARK_READING, which directly follows the entry or directly precedes the exit.
 */
#pragma once

#include "libmcount/counter_plan.h"
#include "utils/base/text.h"
#include "utils/trace/event.h"

/* Only a trace with readings has this fact. It lists the names of their sources. */
#define FACT_COUNTERS "counters"
/* All of a call's time, in the unit of `coverage`. */
#define FULL_COVERAGE 10000

/* The values are stored in traces. */
enum reading_state {
	READING_TAKEN,
	READING_FAILED,      /* the counters could not be opened or read */
	READING_REPLACED,    /* the entry and the exit saw different counters */
	READING_NO_ENTRY,    /* only the exit was read */
	READING_NO_EXIT,     /* only the entry was */
	READING_NOT_RUNNING, /* other events had the PMU all the while */
	READING_STATES,
};

/* The order of the values of COUNTERS_TOPDOWN_CLASSIC. */
enum classic_slots {
	CLASSIC_TOTAL,
	CLASSIC_ISSUED,
	CLASSIC_RETIRED,
	CLASSIC_FETCH_BUBBLES,
	CLASSIC_RECOVERY_BUBBLES,
	CLASSIC_VALUES,
};

/* And of the other two. */
enum metric_slots {
	SLOTS_TOTAL,
	SLOTS_RETIRING,
	SLOTS_BAD_SPECULATION,
	SLOTS_FRONTEND,
	SLOTS_BACKEND,
	SLOTS_LEVEL_1_VALUES,
	SLOTS_HEAVY_OPERATIONS = SLOTS_LEVEL_1_VALUES,
	SLOTS_MISPREDICTS,
	SLOTS_FETCH_LATENCY,
	SLOTS_MEMORY,
	SLOTS_LEVEL_2_VALUES,
};

struct reading {
	enum counter_source source;
	enum reading_state state;
	bool is_change;
	uint32_t
		coverage; /* of the time, the part that was counted; values are scaled up from it */
	int64_t values[MAX_COUNTERS];
};

/* As in `read=NAME`; every kind of top-down is "topdown". */
const char *counter_source_name(enum counter_source source);
size_t counter_source_values(enum counter_source source);

void reading_encode(const struct reading *reading, struct text *payload);
/* False if the event is no reading, or one that is damaged or of a newer kind. */
bool reading_decode(const struct event *event, struct reading *reading);
