#include "utils/record/settings.h"

#define RULES_WITH_TIMES (RULE_BIT(RULE_TIME) | RULE_BIT(RULE_RANGE) | RULE_BIT(RULE_SIGNAL))
#define RULES_WITH_VALUES (RULE_BIT(RULE_ARGUMENT) | RULE_BIT(RULE_RETVAL))

/* The first option that needs more than counts, or NULL. */
static const char *beyond_counts(const struct record_settings *settings)
{
	const struct filter_options *filter = settings->filter;
	const struct rule_text *rule = filter_options_find(
		filter, RULES_WITH_TIMES | RULES_WITH_VALUES | RULE_BIT(RULE_TRIGGER));

	if (rule)
		return rule_option_name(rule->option);
	if (settings->topdown)
		return "--topdown";
	if (filter->auto_args)
		return "-a";
	if (settings->kernel.traces_calls || filter->kernel.depth || filter->kernel.only)
		return "-k";
	if (settings->kernel.tracepoints)
		return "-E";
	if (settings->culls)
		return "--cull";
	if (settings->max_size)
		return "--max-size";
	return settings->ring_size ? "--ring" : NULL;
}

struct error *record_settings_check(const struct record_settings *settings)
{
	if (settings->counts_only && beyond_counts(settings))
		return error_create(
			ERROR_USAGE,
			"--count keeps no single calls, times or values, so it does not "
			"go with %s; leave one out",
			beyond_counts(settings));
	if (settings->ring_size && settings->max_size)
		return error_create(ERROR_USAGE, "--ring keeps the last calls and --max-size the "
						 "first; leave one out");
	if (!settings->ring_size && filter_options_find(settings->filter, RULE_BIT(RULE_SNAPSHOT)))
		return error_create(ERROR_USAGE,
				    "--snapshot-on needs the flight recorder; add --ring 64M");
	return NULL;
}
