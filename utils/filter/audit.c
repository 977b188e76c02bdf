/* Finds the patterns that match no function. */
#include "utils/base/nearest.h"
#include "utils/filter/rule.h"

struct finding {
	bool matched;
	char *other_module; /* where the name was found, if not in the module that was asked for */
	char *stem;         /* the pattern without its wildcards */
	struct nearest nearest;
};

struct pattern_audit {
	const struct filter_rules *rules;
	struct finding *findings; /* one for each rule */
	size_t unmatched;
};

static char *stem_of(const struct pattern *pattern)
{
	struct text stem = {0};

	for (const char *next = pattern->text; *next; next++) {
		if (pattern->kind == PATTERN_EXACT || !strchr("^$.*+?\\", *next))
			text_putc(&stem, *next);
	}
	return text_take(&stem);
}

struct pattern_audit *pattern_audit_create(const struct filter_rules *rules)
{
	struct pattern_audit *audit = xcalloc(1, sizeof(*audit));

	audit->rules = rules;
	audit->unmatched = rules->functions.count;
	audit->findings = xcalloc(rules->functions.count + 1, sizeof(*audit->findings));
	for (size_t i = 0; i < rules->functions.count; i++) {
		struct finding *finding = &audit->findings[i];

		finding->stem = stem_of(&rules->functions.items[i].pattern);
		nearest_init(&finding->nearest, finding->stem);
	}
	return audit;
}

void pattern_audit_destroy(struct pattern_audit *audit)
{
	if (!audit)
		return;
	for (size_t i = 0; i < audit->rules->functions.count; i++) {
		nearest_deinit(&audit->findings[i].nearest);
		free(audit->findings[i].other_module);
		free(audit->findings[i].stem);
	}
	free(audit->findings);
	free(audit);
}

static void note_miss(struct finding *finding, const struct rule *rule,
		      const struct function_names *function)
{
	if (finding->other_module)
		return;
	if (rule->module && function->module && pattern_matches_function(&rule->pattern, function))
		finding->other_module = xstrdup(function->module);
	else
		nearest_offer(&finding->nearest, function->name);
}

bool pattern_audit_see(struct pattern_audit *audit, const struct function_names *function)
{
	for (size_t i = 0; i < audit->rules->functions.count; i++) {
		const struct rule *rule = &audit->rules->functions.items[i];
		struct finding *finding = &audit->findings[i];

		if (finding->matched)
			continue;
		finding->matched = rule_matches(rule, function);
		if (finding->matched)
			audit->unmatched--;
		else
			note_miss(finding, rule, function);
	}
	return audit->unmatched;
}

void pattern_audit_describe(const struct pattern_audit *audit, string_vector *sentences)
{
	for (size_t i = 0; i < audit->rules->functions.count; i++) {
		const struct rule *rule = &audit->rules->functions.items[i];
		const struct finding *finding = &audit->findings[i];
		struct text sentence = {0};

		if (finding->matched)
			continue;
		text_printf(&sentence, "%s '%s' matches no function",
			    rule_option_name(rule->option), rule->text);
		if (finding->other_module)
			text_printf(&sentence, " in a module named '%s'; there is one in %s",
				    rule->module, finding->other_module);
		else if (!nearest_suggest(&finding->nearest, "", &sentence))
			text_puts(&sentence, "; 'ftr report' lists the functions of a trace");
		vector_push(sentences, text_take(&sentence));
	}
}
