/*
 * The counters that the runtime reads at a function's entry and exit, and how a reading travels: a
 * NOTE_READING and one NOTE_COUNT for each of its numbers, just before the call's own word.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The values are stored in traces. A choice among them is a mask of COUNTER_BIT. */
enum counter_source {
	COUNTERS_STATM,
	COUNTERS_PAGE_FAULT,
	COUNTERS_CYCLE, /* those from here on are groups of perf events */
	COUNTERS_CACHE,
	COUNTERS_BRANCH,
	COUNTERS_TOPDOWN_CLASSIC, /* and from here on, a recording has one at most */
	COUNTERS_TOPDOWN_1,
	COUNTERS_TOPDOWN_2,
	COUNTER_SOURCES,
};

#define COUNTER_BIT(source) (1U << (source))
#define TOPDOWN_SOURCES (~0U << COUNTERS_TOPDOWN_CLASSIC)
#define MAX_COUNTERS 9

static inline bool is_perf_source(enum counter_source source)
{
	return source >= COUNTERS_CYCLE;
}

static inline bool is_topdown_source(enum counter_source source)
{
	return source >= COUNTERS_TOPDOWN_CLASSIC;
}

/* Events that the kernel counts together. The first is the leader. */
struct counter_group {
	uint32_t type;
	uint32_t count;
	uint64_t configs[MAX_COUNTERS];
};

/* The numbers of a reading. Only groups of perf events have times. */
enum reading_number {
	READING_IDENTITY, /* two readings can be compared only if this is the same */
	READING_TIME_ENABLED,
	READING_TIME_RUNNING,
	READING_VALUES,
	READING_NUMBERS = READING_VALUES + MAX_COUNTERS,
};

/* The value of a NOTE_READING. */
union reading_header {
	uint64_t value;
	struct {
		uint32_t site; /* of the call that it is for */
		uint8_t source;
		uint8_t count; /* of numbers; 0 if the reading could not be taken */
	};
};

/* A macro, since the recorder tries each group just as the runtime will open it. */
#define COUNTER_ATTRIBUTES(group, index)                                            \
	{                                                                           \
		.type = (group)->type, .size = PERF_ATTR_SIZE_VER0,                 \
		.config = (group)->configs[index],                                  \
		.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | \
			       PERF_FORMAT_TOTAL_TIME_RUNNING,                      \
		.disabled = (index) == 0, .exclude_kernel = 1, .exclude_hv = 1,     \
	}
