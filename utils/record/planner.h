/* Answers the runtime's requests: the recorder thinks, and the runtime obeys. */
#pragma once

#include "utils/kernel/activity.h"
#include "utils/record/arena.h"
#include "utils/record/functions.h"
#include "utils/record/patcher.h"

struct planner {
	struct arena *arena;
	struct kernel_activity *kernel;
	struct functions *functions;
	const struct filter_rules *rules;
	struct patcher patcher;
	unsigned int topdown; /* the COUNTER_BIT for the functions that -F names, or 0 */
	struct instruction_reader *reader; /* made when it is first needed */
	uint32_t requests_seen;
	uint32_t misses; /* see changes_soon */
	uint64_t plans_without_room;
};

void planner_deinit(struct planner *planner);

/* True if there was a request. */
bool planner_answer(struct planner *planner);
/* Waits a moment, awake, for another request. */
bool planner_is_asked_again(struct planner *planner);
/* Frees the requests of tasks that died while they waited. */
void planner_sweep(struct planner *planner);

/* True for setjmp and its like, which return again where a jump lands. */
bool import_returns_twice(const char *name);
