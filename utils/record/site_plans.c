#include "utils/record/site_plans.h"

#include "arch/x86_64/quick_values.h"
#include "libmcount/layout.h"
#include "utils/filter/counter_rules.h"
#include "utils/filter/hook_rules.h"
#include "utils/record/sites.h"
#include "utils/values/plan.h"

/* Planning a few more costs less than being asked again. */
#define LATE_BATCH 16

void site_planner_deinit(struct site_planner *planner)
{
	filter_destroy(planner->trial_filter);
	shape_cache_deinit(&planner->shapes);
}

static uint32_t publish(struct site_planner *planner, const struct values_plan *values,
			const struct function_plan *head)
{
	const struct text *entry = &values->entry_program;
	const struct text *exit = &values->exit_program;
	uint32_t offset;

	if (!entry->length && !exit->length && !head->wakes_hooks && !head->counters)
		return 0;

	struct function_plan *plan = arena_add_plan(
		planner->arena, sizeof(*plan) + entry->length + exit->length, &offset);

	if (!plan) {
		planner->plans_without_room++;
		return 0;
	}
	*plan = *head;
	plan->entry_size = entry->length;
	plan->exit_size = exit->length;
	memcpy(plan->programs, entry->data ?: "", entry->length);
	memcpy(plan->programs + entry->length, exit->data ?: "", exit->length);
	return offset;
}

static uint8_t counters_of(const struct site_planner *planner, const struct function_names *names)
{
	const struct filter_rules *rules = planner->functions->rules;
	bool is_measured = planner->topdown && filter_rules_select(rules, names);

	return filter_rules_counters(rules, names) | (is_measured ? planner->topdown : 0);
}

uint32_t plan_paired_function(struct site_planner *planner, uint64_t location)
{
	struct function_facts facts =
		functions_describe(planner->functions, location, ROLE_ADDRESSED);

	return publish(planner, &(struct values_plan){0},
		       &(struct function_plan){.counters = counters_of(planner, &facts.names)});
}

static uint32_t plan_function(struct site_planner *planner, uint64_t location,
			      enum function_role role, const struct function_facts *facts)
{
	struct functions *functions = planner->functions;
	struct value_specs specs = {0};
	struct function_wishes wishes =
		filter_rules_wishes(functions->rules, &facts->names, &specs);
	struct values_request request = {
		.shapes = &planner->shapes,
		.module = facts->file && role == ROLE_HOOKED ? facts->file->elf : NULL,
		.symbol = facts->names.symbol,
		.address = facts->address,
		.hook_address = facts->hook_address,
		.specs = &specs,
		.auto_arguments = wishes.auto_arguments,
		.auto_retval = wishes.auto_retval,
		.dereference = functions->settings->dereference,
		.string_limit = functions->settings->string_limit ?: VALUES_DEFAULT_STRING_LIMIT,
	};
	struct values_plan values;

	values_plan_init(&values, &request);
	functions_set_signature(functions, location, role, &values,
				request.module && (wishes.auto_arguments || wishes.auto_retval));
	if (request.module)
		facts->file->gave_dwarf |= values.is_from_dwarf;

	const struct function_plan head = {
		.wakes_hooks = functions->spares_hooks &&
			       filter_rules_select(functions->rules, &facts->names),
		.counters = counters_of(planner, &facts->names),
	};
	uint32_t plan = publish(planner, &values, &head);

	values_plan_deinit(&values);
	value_specs_deinit(&specs);
	return plan;
}

uint32_t plan_pointed_function(struct site_planner *planner, uint64_t location)
{
	struct function_facts facts =
		functions_describe(planner->functions, location, ROLE_POINTED);

	return plan_function(planner, location, ROLE_POINTED, &facts);
}

static enum hook_need need_of(struct site_planner *planner, const struct function_facts *facts,
			      bool is_leaf)
{
	const struct filter_rules *rules = planner->functions->rules;
	struct trace_function function =
		function_of_facts(facts, filter_rules_need_locations(rules));

	planner->trial_filter = planner->trial_filter ?: filter_create(rules, 0);
	filter_add_function(planner->trial_filter, &function, facts->names.module);
	filter_take_location_uses(planner->functions->filter, planner->trial_filter);

	enum hook_need need = filter_hook_need(planner->trial_filter, planner->trials++);

	if (filter_rules_test_arguments(rules, &facts->names))
		return HOOK_NEED_ALWAYS;
	/* The returns of setjmp show where a jump has landed. */
	if (need == HOOK_NEED_NONE && import_returns_twice(facts->names.symbol))
		return HOOK_NEED_IN_SELECTION;
	if (need == HOOK_NEED_FOR_CALLEES && is_leaf)
		return HOOK_NEED_NONE;
	return need;
}

static uint64_t quick_values(const struct function_plan *plan, bool is_exit)
{
	size_t size = plan ? (is_exit ? plan->exit_size : plan->entry_size) : 0;

	if (plan && (plan->wakes_hooks || plan->counters))
		return 0;
	return size ? quick_values_of(plan->programs + (is_exit ? plan->entry_size : 0), size)
		    : QUICK_NOTHING;
}

static enum hook_path path_of(uint64_t quick)
{
	if (quick == QUICK_NOTHING)
		return PATH_PLAIN;
	return quick ? PATH_QUICK : PATH_GENERAL;
}

/* Hooks may be running, so the flags must be there before any record can name the site. */
static const struct function_plan *set_plan(struct site_planner *planner, struct site *site,
					    uint32_t offset)
{
	const struct function_plan *plan =
		offset ? (const void *)(session_plans(planner->arena->session) + offset) : NULL;

	site->flags |= (plan && plan->entry_size ? SITE_ARGUMENTS : 0) |
		       (plan && plan->exit_size ? SITE_RETVAL : 0);
	STORE(site->plan, offset);
	STORE(site->quick_values[0], quick_values(plan, false));
	STORE(site->quick_values[1], quick_values(plan, true));
	return plan;
}

void plan_late_sites(struct site_planner *planner, uint64_t id)
{
	uint64_t first = id - id % LATE_BATCH;

	for (id = first; id < MAX_SITES && id - first < LATE_BATCH; id++) {
		struct site *site = &planner->arena->session->sites[id];
		uint64_t location = site->location;

		if (site->plan != PLAN_NOT_YET)
			continue;

		struct function_facts facts =
			functions_describe(planner->functions, location, ROLE_HOOKED);

		set_plan(planner, site, plan_function(planner, location, ROLE_HOOKED, &facts));
	}
}

/* False if the filters have no use for it. */
static bool follow_rules(struct site_planner *planner, const struct site_request *request,
			 struct site *site, struct site_hooks *hooks)
{
	struct functions *functions = planner->functions;
	bool waits = request->may_wait && filter_rules_have_wishes(functions->rules);
	bool plans_now = planner->arena->settings.plans_functions && !waits;
	struct function_facts facts = {0};

	if (functions->spares_hooks || plans_now)
		facts = functions_describe(functions, site->location, request->role);

	enum hook_need need = functions->spares_hooks ? need_of(planner, &facts, request->is_leaf)
						      : HOOK_NEED_ALWAYS;
	const struct function_plan *plan = NULL;

	if (need == HOOK_NEED_NONE)
		return false;
	if (waits) {
		site->plan = PLAN_NOT_YET;
		hooks->entry_path = hooks->exit_path = PATH_QUICK;
	} else if (plans_now) {
		plan = set_plan(planner, site,
				plan_function(planner, site->location, request->role, &facts));
		hooks->entry_path = path_of(site->quick_values[0]);
		hooks->exit_path = path_of(site->quick_values[1]);
	}
	if (need == HOOK_NEED_IN_SELECTION && filter_rules_have_selection(functions->rules))
		hooks->guards |= GUARD_SLEEP;
	else
		planner->has_wakeful_hooks |= !plan || !plan->wakes_hooks;
	return true;
}

struct site_hooks plan_site(struct site_planner *planner, const struct site_request *request)
{
	const struct record_settings *settings = planner->functions->settings;
	struct session *session = planner->arena->session;
	struct site_hooks hooks = {.guards = settings->culls && !settings->keeps_hooks ? GUARD_CULL
										       : 0};
	struct site site = {
		.location = request->location,
		.flags = (request->role == ROLE_IMPORT ? SITE_LIBRARY : 0) |
			 (settings->entries_only ? SITE_NO_EXIT : 0),
		.slot_rule = request->slot_rule,
	};

	if (!follow_rules(planner, request, &site, &hooks))
		return (struct site_hooks){0};
	if (site.slot_rule != SLOT_ON_TOP && site.slot_rule != SLOT_ABOVE_FRAME)
		hooks.entry_path = PATH_GENERAL;
	hooks.site = LOAD(session->last_site) < MAX_SITES ? ADD(session->last_site, 1) : MAX_SITES;
	if (hooks.site >= MAX_SITES) {
		ADD(session->losses[LOST_PATCHES], 1);
		return (struct site_hooks){0};
	}
	session->sites[hooks.site] = site;
	return hooks;
}
