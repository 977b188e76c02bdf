#include "utils/filter/rule.h"

#include <strings.h>

#include "utils/base/strings.h"

bool rule_looks_in(const struct rule *rule, const struct function_names *function)
{
	const char *module = rule->module;

	if (!module)
		return true;
	if (!strcasecmp(module, "plt"))
		return function->is_library_call;
	if (!strcmp(module, "kernel"))
		module = KERNEL_MODULE;
	return function->module && starts_with(function->module, module);
}

/* Scheduling is there unasked, so a pattern such as `^l` must not catch it. */
static bool is_scheduling_by_chance(const struct rule *rule, const struct function_names *function)
{
	return function->module && !strcmp(function->module, SCHEDULER_MODULE) &&
	       !strstr(rule->pattern.text, "linux:");
}

bool rule_matches(const struct rule *rule, const struct function_names *function)
{
	return rule_looks_in(rule, function) &&
	       pattern_matches_function(&rule->pattern, function) &&
	       !is_scheduling_by_chance(rule, function);
}

void actions_merge(struct actions *actions, const struct actions *later)
{
	actions->flags |= later->flags;
	actions->scopes |= later->scopes;
	if (later->flags & ACTION_DEPTH)
		actions->depth = later->depth;
	if (later->flags & ACTION_TIME)
		actions->time = later->time;
	if (later->flags & ACTION_SIZE)
		actions->size = later->size;
	if (later->flags & ACTION_SNAPSHOT)
		actions->snapshot_time = later->snapshot_time;
	if (later->flags & ACTION_SWITCH)
		actions->change = later->change;
	if (later->flags & ACTION_COLOR)
		actions->color = later->color;
}

bool condition_holds(const struct condition *condition, int64_t argument, bool is_unsigned)
{
	int order = is_unsigned ? COMPARE((uint64_t)argument, (uint64_t)condition->value)
				: COMPARE(argument, condition->value);

	switch (condition->comparison) {
	case COMPARISON_EQUAL:
		return order == 0;
	case COMPARISON_UNEQUAL:
		return order != 0;
	case COMPARISON_AT_MOST:
		return order <= 0;
	case COMPARISON_AT_LEAST:
		return order >= 0;
	case COMPARISON_LESS:
		return order < 0;
	case COMPARISON_GREATER:
		return order > 0;
	default:
		return argument & condition->value;
	}
}
