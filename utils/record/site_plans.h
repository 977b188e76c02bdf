/* Decides what the hooks of one function or import have to do, and makes its site. */
#pragma once

#include "utils/patch/patches.h"
#include "utils/record/arena.h"
#include "utils/record/functions.h"
#include "utils/values/shape_cache.h"

struct site_planner {
	struct arena *arena;
	struct functions *functions;
	/* It is asked about every function, and the recording's own only about those that run. */
	struct filter *trial_filter;
	uint32_t trials;
	struct shape_cache shapes;
	/* Some hook neither sleeps outside the calls that -F selects, nor wakes the others. */
	bool has_wakeful_hooks;
	unsigned int topdown; /* the COUNTER_BIT for the functions that -F names, or 0 */
	uint64_t plans_without_room;
};

void site_planner_deinit(struct site_planner *planner);

struct site_request {
	uint64_t location;
	enum function_role role;
	enum slot_rule slot_rule;
	bool is_leaf;
	bool may_wait; /* its values may be planned when it is first called */
};

/* Its `site` is 0 if the filters have no use for it. */
struct site_hooks plan_site(struct site_planner *planner, const struct site_request *request);
/* For a site that has waited, and those near it. */
void plan_late_sites(struct site_planner *planner, uint64_t id);

/* These return the offset of a struct function_plan, or 0, for a site that the runtime makes. */
uint32_t plan_pointed_function(struct site_planner *planner, uint64_t location);
uint32_t plan_paired_function(struct site_planner *planner, uint64_t location);
