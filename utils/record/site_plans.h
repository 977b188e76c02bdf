/* Decides what the hooks of one function or import have to do, and makes its site. */
#pragma once

#include "utils/patch/patches.h"
#include "utils/record/arena.h"
#include "utils/record/functions.h"

struct site_planner {
	struct arena *arena;
	struct functions *functions;
	/* It is asked about every function, and the recording's own only about those that run. */
	struct filter *trial_filter;
	uint32_t trials;
	unsigned int topdown; /* the COUNTER_BIT for the functions that -F names, or 0 */
	uint64_t plans_without_room;
};

void site_planner_deinit(struct site_planner *planner);

/* Its `site` is 0 if the filters have no use for it. */
struct site_hooks plan_site(struct site_planner *planner, uint64_t location,
			    enum function_role role, enum slot_rule rule, bool is_leaf);

/* These return the offset of a struct function_plan, or 0, for a site that the runtime makes. */
uint32_t plan_pointed_function(struct site_planner *planner, uint64_t location);
uint32_t plan_paired_function(struct site_planner *planner, uint64_t location);
