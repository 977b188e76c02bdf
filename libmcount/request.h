/* Questions to the recorder, which knows symbols, DWARF and patterns. */
#pragma once

#include "libmcount/shared.h"

/* Waits for the answer, a plan's offset. `name` is the address of a string, or 0. */
uint32_t ask_recorder(enum request_kind kind, uint64_t subject, uintptr_t name);

/* Makes readable all plans so far, as those that other processes have asked for. */
bool reach_plans(void);
/* NULL for the offset 0, and for a plan that is out of reach. */
const void *plan_at(uint32_t offset);
