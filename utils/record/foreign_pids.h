/* A process in another pid namespace does not know the number that the recorder sees it by. */
#pragma once

#include "utils/record/arena.h"

/* The process that calls itself `own_pid` and has the arena at that address, or 0. */
int find_foreign_process(const struct arena *arena, int own_pid, uint64_t arena_address);
