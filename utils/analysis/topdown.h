/* Intel's top-down method: what became of the slots in which the CPU could have issued work. */
#pragma once

#include "utils/trace/reading.h"

enum topdown_category {
	TOPDOWN_FRONTEND,
	TOPDOWN_BAD_SPECULATION,
	TOPDOWN_BACKEND,
	TOPDOWN_RETIRING,
	TOPDOWN_LEVEL_1,
	/* Two parts for each of those, in their order. */
	TOPDOWN_FETCH_LATENCY = TOPDOWN_LEVEL_1,
	TOPDOWN_FETCH_BANDWIDTH,
	TOPDOWN_MISPREDICTS,
	TOPDOWN_MACHINE_CLEARS,
	TOPDOWN_CORE,
	TOPDOWN_MEMORY,
	TOPDOWN_LIGHT_OPERATIONS,
	TOPDOWN_HEAVY_OPERATIONS,
	TOPDOWN_CATEGORIES,
};

static inline enum topdown_category topdown_first_part(enum topdown_category whole)
{
	return TOPDOWN_LEVEL_1 + 2 * whole;
}

/*
 * Sets the share of all slots, from 0 to 1, of as many categories as it returns. That is none if
 * no slot was counted, or if the counts contradict each other.
 */
size_t topdown_shares(enum counter_source source, const int64_t *values, double *shares);
