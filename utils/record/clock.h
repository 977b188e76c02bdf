/* Turns the runtime's ticks into ns on CLOCK_MONOTONIC. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "utils/base/error.h"
#include "utils/base/monotonic.h"

#define CLOCK_SCALE_BITS 32

/* The line through the last two readings of both clocks. */
struct tick_clock {
	bool counts_cycles; /* otherwise ticks are ns already */
	uint64_t start_ns;
	uint64_t anchor_ticks;
	uint64_t anchor_ns;
	uint64_t scale; /* ns for each tick, with CLOCK_SCALE_BITS of fraction */
};

/* True if the kernel itself relies on the CPU's clock. */
bool cpu_clock_is_trusted(void);
/* Says why not, and what to do. */
MUST_CHECK struct error *cpu_clock_check(void);

void tick_clock_init(struct tick_clock *clock, bool counts_cycles);
/* Must come before the first conversion, and now and then afterwards. Returns the time. */
uint64_t tick_clock_update(struct tick_clock *clock);

uint64_t tick_clock_ticks(const struct tick_clock *clock);
/* Never before the start or in the future, whatever the ticks say. */
uint64_t tick_clock_time(const struct tick_clock *clock, uint64_t ticks);
uint64_t tick_clock_duration(const struct tick_clock *clock, uint64_t ticks);
