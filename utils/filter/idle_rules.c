/* Explains the rules that had nothing to work on. */
#include "utils/filter/bound.h"

#define TIDS_IN_A_MESSAGE 8

static char *describe_unknown_tid(const struct filter *filter, int32_t tid)
{
	struct text sentence = {0};

	text_printf(&sentence, "--tid %d matches no thread", tid);
	for (size_t i = 0; i < MIN(filter->tids.count, TIDS_IN_A_MESSAGE); i++)
		text_printf(&sentence, "%s%d", i ? ", " : "; the trace has ",
			    filter->tids.items[i]);
	if (filter->tids.count > TIDS_IN_A_MESSAGE)
		text_puts(&sentence, " and more, which 'ftr info --task' lists");
	return text_take(&sentence);
}

static char *describe_unknown_location(const struct filter *filter, const struct rule *rule)
{
	return xasprintf(
		"-L '%s' matches no source file; %s", rule->text,
		filter->saw_locations
			? "'ftr report --srcline' shows them"
			: "the trace has none, so build with -g and record with --srcline");
}

static char *describe_missing_argument(const struct rule *rule)
{
	return xasprintf("%s '%s' never applies, because the trace lacks that argument; record "
			 "with -A '%s@arg%u'",
			 rule_option_name(rule->option), rule->text, rule->pattern.text,
			 rule->condition.argument);
}

static bool can_switch_on(const struct filter_rules *rules)
{
	vector_for_each(rule, &rules->functions) {
		if (rule->actions.change == SWITCH_ON)
			return true;
	}
	return memchr(rules->signals, SWITCH_ON, sizeof(rules->signals));
}

static bool has_kernel_functions(const struct filter *filter)
{
	vector_for_each(function, &filter->functions) {
		if (function->origin == ORIGIN_KERNEL || function->origin == ORIGIN_TRACEPOINT)
			return true;
	}
	return false;
}

void filter_describe_idle_rules(const struct filter *filter, string_vector *sentences)
{
	const struct filter_rules *rules = filter->rules;

	vector_for_each(tid, &rules->tids) {
		if (!has_tid(filter->tids.items, filter->tids.count, *tid))
			vector_push(sentences, describe_unknown_tid(filter, *tid));
	}
	for (size_t i = 0; i < rules->locations.count; i++) {
		if (filter->location_rule_uses.items[i] == RULE_UNMATCHED)
			vector_push(sentences,
				    describe_unknown_location(filter, &rules->locations.items[i]));
	}
	for (size_t i = 0; i < rules->functions.count; i++) {
		if (filter->function_rule_uses.items[i] == RULE_LACKS_ARGUMENTS)
			vector_push(sentences,
				    describe_missing_argument(&rules->functions.items[i]));
	}
	if (rules->kernel.only && !rules->is_recording && !has_kernel_functions(filter))
		vector_push(sentences,
			    xstrdup("--kernel-only leaves no calls, because the trace has "
				    "none of the kernel's; record with -k"));
	if (rules->start_off && !can_switch_on(rules))
		vector_push(sentences, xstrdup("--trace=off leaves no calls, because nothing turns "
					       "tracing on; add -T FUNC@trace_on"));
}
