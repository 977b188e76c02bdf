#include "utils/filter/counter_rules.h"

#include <strings.h>

#include "utils/filter/rule.h"
#include "utils/trace/reading.h"

unsigned int counter_named(const char *name, size_t length)
{
	for (enum counter_source source = 0; !is_topdown_source(source); source++) {
		const char *known = counter_source_name(source);

		if (strlen(known) == length && !strncasecmp(name, known, length))
			return COUNTER_BIT(source);
	}
	return 0;
}

struct error *parse_counters(const char *names, unsigned int *counters)
{
	do {
		size_t length = strcspn(names, "|");
		unsigned int counter = counter_named(names, length);

		if (!counter)
			return error_create(ERROR_USAGE,
					    "'%.*s' is not a counter; use proc/statm, page-fault, "
					    "pmu-cycle, pmu-cache or pmu-branch",
					    (int)length, names);
		*counters |= counter;
		names += length;
	} while (*names++);
	return NULL;
}

unsigned int filter_rules_counters(const struct filter_rules *rules,
				   const struct function_names *function)
{
	unsigned int counters = 0;

	vector_for_each(rule, &rules->functions) {
		if (rule->counters && (!function || rule_matches(rule, function)))
			counters |= rule->counters;
	}
	return counters;
}
