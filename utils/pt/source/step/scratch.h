/* Executable memory in a traced program, for the copies of instructions that lie under breakpoints.
 */
#pragma once

#include <stdint.h>

#define SCRATCH_SLOT_SIZE UINT64_C(16)
#define SCRATCH_SLOTS 4096

/* The process must stand at the event of its exec. Returns the address, or 0. */
uint64_t scratch_map(int32_t pid);
