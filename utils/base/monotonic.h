#pragma once

#include <stdint.h>
#include <time.h>

#include "utils/base/units.h"

/* The clock of every recording. */
static inline uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}
