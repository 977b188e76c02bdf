/* The two rings that the kernel fills for one CPU: records about tasks, and packets. */
#pragma once

#include <stdbool.h>

#include "utils/base/text.h"
#include "utils/pt/perf/format.h"

/* Both sizes are in `control`, and are powers of two. */
struct cpu_ring {
	struct perf_event_mmap_page *control;
	const uint8_t *records;
	const uint8_t *packets;
	int32_t cpu;
	int32_t pid;
};

/* Moves the records to `out`. True if the packets' ring has been full, which turns its event off.
 */
bool cpu_ring_take_records(const struct cpu_ring *ring, struct text *out);
/* Moves the new packets to `out`, as a record. `tsc` is the CPU's clock now. */
void cpu_ring_take_packets(const struct cpu_ring *ring, uint64_t tsc, struct text *out);
/* The same for a ring that overwrites itself, once nothing writes to it. */
void cpu_ring_take_snapshot(const struct cpu_ring *ring, uint64_t tsc, struct text *out);
