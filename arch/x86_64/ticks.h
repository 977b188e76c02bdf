/* The CPU's own clock. */
#pragma once

#include <stdint.h>

/* The kernel's name for it, as a clock source. */
#define CPU_CLOCK_SOURCE "tsc"

static inline uint64_t cpu_ticks(void)
{
	return __builtin_ia32_rdtsc();
}

/* For the body of a loop that waits for another core. */
static inline void cpu_relax(void)
{
	__builtin_ia32_pause();
}
