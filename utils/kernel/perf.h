/* What all users of perf events need. */
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>
#include <string.h>
#include <sys/types.h>

#include "utils/base/error.h"

/* The descriptor, which is closed on exec, or -1 with errno set. */
int perf_open(const struct perf_event_attr *attributes, pid_t pid, int cpu, int group);

/* Says why perf_open failed with this errno, and what to do. */
MUST_CHECK struct error *perf_refusal(int errno_value);

/* Copies bytes that may wrap around the end of a ring, whose size is a power of two. */
static inline void perf_ring_copy(const void *ring, uint64_t ring_size, uint64_t position,
				  size_t size, void *to)
{
	size_t start = position & (ring_size - 1);
	size_t before_end = MIN(size, ring_size - start);

	memcpy(to, (const char *)ring + start, before_end);
	memcpy((char *)to + before_end, ring, size - before_end);
}
