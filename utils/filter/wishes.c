/* What the rules ask of a recorder. */
#include "utils/filter/rule.h"

bool filter_rules_capture_values(const struct filter_rules *rules)
{
	return rules->auto_args || rules->has_conditions ||
	       (rules->all_actions & (ACTION_VALUES | ACTION_AUTO_ARGUMENTS | ACTION_AUTO_RETVAL));
}

bool filter_rules_have_wishes(const struct filter_rules *rules)
{
	return filter_rules_capture_values(rules) || (rules->all_actions & ACTIONS_OF_RUNTIME);
}

bool filter_rules_have_selection(const struct filter_rules *rules)
{
	return rules->all_actions & ACTION_FILTER;
}

bool filter_rules_select(const struct filter_rules *rules, const struct function_names *function)
{
	vector_for_each(rule, &rules->functions) {
		if ((rule->actions.flags & ACTION_FILTER) && rule_matches(rule, function))
			return true;
	}
	return false;
}

static void capture_arguments(uint64_t numbers, struct value_specs *specs)
{
	for (unsigned int number = 1; number < 64; number++) {
		if (!(numbers >> number & 1))
			continue;

		AUTO_FREE char *item = xasprintf("arg%u", number);
		size_t bad_offset;

		/* An argument that cannot be captured shows up as an idle rule. */
		error_destroy(value_specs_parse(specs, item, &bad_offset));
	}
}

struct function_wishes filter_rules_wishes(const struct filter_rules *rules,
					   const struct function_names *function,
					   struct value_specs *specs)
{
	uint32_t flags = rules->auto_args ? ACTION_AUTO_ARGUMENTS | ACTION_AUTO_RETVAL : 0;
	uint64_t tested = 0;
	uint64_t captured = 0;

	vector_for_each(rule, &rules->functions) {
		if (!(rule->actions.flags & ACTIONS_OF_RUNTIME) && !rule->condition.argument)
			continue;
		if (!rule_matches(rule, function))
			continue;
		flags |= rule->actions.flags;
		tested |= UINT64_C(1) << rule->condition.argument;
		captured |= rule->explicit_arguments;
		value_specs_append(specs, &rule->specs);
	}
	/* Items take the place of the automatic arguments. */
	if (!(flags & ACTION_AUTO_ARGUMENTS) || value_specs_have_arguments(specs))
		capture_arguments(tested & ~captured, specs);
	return (struct function_wishes){
		.auto_arguments = flags & ACTION_AUTO_ARGUMENTS,
		.auto_retval = flags & ACTION_AUTO_RETVAL,
	};
}

bool filter_rules_choose_kernel(const struct filter_rules *rules)
{
	return rules->all_actions & ACTION_KERNEL_FILTER;
}

bool filter_rules_choose_kernel_function(const struct filter_rules *rules, const char *name)
{
	const struct function_names names = {.symbol = name, .name = name, .module = KERNEL_MODULE};

	vector_for_each(rule, &rules->functions) {
		if (rule->actions.flags & ACTION_KERNEL_FILTER && rule_matches(rule, &names))
			return true;
	}
	return false;
}

bool filter_rules_need_locations(const struct filter_rules *rules)
{
	return rules->locations.count;
}

int filter_rules_signal_switch(const struct filter_rules *rules, int signal)
{
	return signal > 0 && signal < NSIG ? rules->signals[signal] : SWITCH_NONE;
}
