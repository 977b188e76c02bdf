/* A process in another pid namespace does not know the number that the recorder sees it by. */
#pragma once

#include "utils/base/map.h"
#include "utils/record/arena.h"

/* The process that calls itself `own_pid` and has the arena at that address, or 0. */
int find_foreign_process(const struct arena *arena, int own_pid, uint64_t arena_address);

/*
 * The live threads of all processes that call themselves by a key of `own_pids`, each under the
 * map_pair_key of its own pid and tid. False if some may be missing.
 */
bool find_foreign_threads(const struct map *own_pids, struct map *threads);
