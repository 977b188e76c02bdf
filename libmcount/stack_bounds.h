/* Where the calling thread's own stack lies, which tells it from a fiber's. */
#pragma once

#include <stdint.h>

void find_stack_bounds(uint64_t *low, uint64_t *high);
