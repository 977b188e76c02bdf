/* Answers the runtime's requests: the recorder thinks, and the runtime obeys. */
#pragma once

#include "utils/kernel/activity.h"
#include "utils/record/patcher.h"

struct planner {
	struct kernel_activity *kernel;
	struct patcher patcher;
	uint32_t requests_seen;
	uint32_t misses; /* see changes_soon */
};

void planner_deinit(struct planner *planner);

/* True if there was a request. */
bool planner_answer(struct planner *planner);
/* Waits a moment, awake, for another request. */
bool planner_is_asked_again(struct planner *planner);
/* Frees the requests of tasks that died while they waited. */
void planner_sweep(struct planner *planner);
