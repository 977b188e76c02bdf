#include "utils/filter/hook_rules.h"

#include "utils/filter/bound.h"

#define ACTIONS_ON_CODE (ACTION_PATCH | ACTION_UNPATCH)

enum patch_scope filter_rules_patch_scope(const struct filter_rules *rules)
{
	vector_for_each(rule, &rules->functions) {
		if (rule->actions.flags & ACTION_PATCH && rule->module)
			return PATCH_ANY_FILE;
	}
	return rules->all_actions & ACTION_PATCH ? PATCH_PROGRAM : PATCH_NOTHING;
}

static bool patches_in(const struct rule *rule, const char *module, bool is_program)
{
	return rule->actions.flags & ACTION_PATCH &&
	       (rule->module ? rule_looks_in(rule, &(struct function_names){.module = module})
			     : is_program);
}

bool filter_rules_may_patch(const struct filter_rules *rules, const char *module, bool is_program)
{
	vector_for_each(rule, &rules->functions) {
		if (patches_in(rule, module, is_program))
			return true;
	}
	return false;
}

static uint32_t last_word(const struct filter_rules *rules, const struct function_names *function,
			  bool is_program)
{
	for (size_t i = rules->functions.count; i-- > 0;) {
		const struct rule *rule = &rules->functions.items[i];

		if ((rule->actions.flags & ACTION_UNPATCH ||
		     patches_in(rule, function->module, is_program)) &&
		    rule_matches(rule, function))
			return rule->actions.flags & ACTIONS_ON_CODE;
	}
	return 0;
}

bool filter_rules_want_patch(const struct filter_rules *rules,
			     const struct function_names *function, bool is_program)
{
	return last_word(rules, function, is_program) == ACTION_PATCH;
}

bool filter_rules_unpatch(const struct filter_rules *rules, const struct function_names *function)
{
	return rules->all_actions & ACTION_UNPATCH && !function->is_library_call &&
	       last_word(rules, function, true) == ACTION_UNPATCH;
}

bool filter_rules_spare_hooks(const struct filter_rules *rules)
{
	return rules->all_actions &
		       (ACTION_FILTER | ACTION_NOTRACE | ACTION_HIDE | ACTION_UNPATCH) ||
	       rules->locations.count || rules->size;
}

bool filter_rules_test_arguments(const struct filter_rules *rules,
				 const struct function_names *function)
{
	vector_for_each(rule, &rules->functions) {
		if (rule->condition.argument && rule_matches(rule, function))
			return true;
	}
	return false;
}

/* With -D 1, a selected call that is shown leaves no depth for its callees. */
static bool shows_only_selected(const struct filter_rules *rules)
{
	const uint32_t other_depths = ACTION_DEPTH | ACTION_HIDE | ACTION_UNPATCH | ACTION_SIZE;

	return filter_rules_have_selection(rules) && rules->depth == 1 && !rules->size &&
	       !(rules->all_actions & (other_depths | ACTION_SWITCH)) && !rules->locations.count &&
	       !rules->has_signals && !rules->start_off && !rules->tids.count;
}

enum hook_need filter_hook_need(const struct filter *filter, uint32_t function)
{
	const struct filter_rules *rules = filter->rules;
	const struct bound_function *bound = &filter->functions.items[function];
	const uint32_t passive =
		ACTION_HIDE | ACTIONS_ON_CODE | ACTIONS_OF_VIEWS | ACTIONS_OF_RUNTIME;

	if (!bound->conditional && (bound->actions.flags & ~passive) == ACTION_NOTRACE)
		return HOOK_NEED_FOR_CALLEES;
	if (bound->conditional || bound->actions.flags & ~passive)
		return HOOK_NEED_ALWAYS;
	if (bound->actions.flags & ACTION_HIDE || shows_only_selected(rules) ||
	    (bound->size < rules->size && !(rules->all_actions & ACTION_SIZE)))
		return HOOK_NEED_NONE;
	return filter_rules_have_selection(rules) ? HOOK_NEED_IN_SELECTION : HOOK_NEED_ALWAYS;
}

bool filter_singles_out(const struct filter *filter, uint32_t function)
{
	const struct bound_function *bound = &filter->functions.items[function];

	return bound->conditional || bound->actions.flags & ~(ACTIONS_ON_CODE | ACTION_HIDE);
}

void filter_take_location_uses(struct filter *filter, const struct filter *other)
{
	for (size_t i = 0; i < filter->location_rule_uses.count; i++) {
		if (other->location_rule_uses.items[i] == RULE_USED)
			filter->location_rule_uses.items[i] = RULE_USED;
	}
}
