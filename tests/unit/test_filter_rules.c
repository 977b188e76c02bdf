/* Patterns, the syntax of rules, and what is said about those that are wrong or idle. */
#include "tests/unit/trace_builder.h"

#include "utils/filter/rule.h"

static bool name_matches(const char *text, bool glob, const char *symbol, const char *name)
{
	struct pattern pattern;

	assert_no_error(pattern_init_function(&pattern, text, glob));
	bool matches = pattern_matches_function(
		&pattern, &(struct function_names){.symbol = symbol ?: name, .name = name});

	pattern_deinit(&pattern);
	return matches;
}

static void test_function_patterns(void **state)
{
	(void)state;
	assert_true(name_matches("main", false, NULL, "main"));
	assert_false(name_matches("main", false, NULL, "domain"));
	assert_true(name_matches("ma.n", false, NULL, "domain"));
	assert_false(name_matches("^ma.n", false, NULL, "domain"));
	assert_true(name_matches("do*", true, NULL, "domain"));
	assert_false(name_matches("ma*", true, NULL, "domain"));
	assert_true(name_matches("f.part.0", false, NULL, "f.part.0"));
	assert_false(name_matches("f.part.0", false, NULL, "of.part.0"));
	assert_true(name_matches("A::operator[]", false, NULL, "A::operator[]"));
	assert_false(name_matches("A::operator+", false, NULL, "A::operator-"));
	assert_true(name_matches("f(int (*) [])", false, NULL, "f(int (*) [])"));
	assert_true(name_matches("_ZN1A1fEv", false, "_ZN1A1fEv", "A::f"));
	assert_false(name_matches("^_", false, "_ZN1A1fEv", "A::f"));
}

static void test_simple_names_match_in_every_demangling_style(void **state)
{
	(void)state;
#ifndef HAVE_DEMANGLE
	skip();
#endif
	assert_true(name_matches("A::f", false, "_ZN1A1fEv", "A::f()"));
	assert_true(name_matches("A::f", false, "_ZN1A1fEv", "_ZN1A1fEv"));
}

static bool path_matches(const char *text, bool glob)
{
	struct pattern pattern;

	assert_no_error(pattern_init_path(&pattern, text, glob));
	bool matches = pattern_matches_path(&pattern, "/src/lib/c++/main.c");

	pattern_deinit(&pattern);
	return matches;
}

static void test_path_patterns(void **state)
{
	(void)state;
	assert_true(path_matches("main.c", false));
	assert_true(path_matches("lib/c++", false));
	assert_true(path_matches("/src/", false));
	assert_true(path_matches("^ma.*c$", false));
	assert_true(path_matches("*.c", true));
	assert_false(path_matches("ain.c", false));
	assert_false(path_matches("li", false));
	assert_false(path_matches("*.h", true));
}

static struct error *parse(enum rule_option option, const char *text, struct filter_rules **rules)
{
	struct rule_text typed = {.option = option, .text = text};

	return filter_rules_create(&(struct filter_options){.texts = {&typed, 1, 1}}, rules);
}

static void test_bad_rules_are_refused_at_their_place(void **state)
{
	static const struct {
		enum rule_option option;
		const char *text;
		const char *message;
	} cases[] = {
		{RULE_FILTER, "", "the pattern is empty"},
		{RULE_FILTER, "*foo", "write .* for *, or add --match=glob"},
		{RULE_FILTER, "foo(", "not a regular expression"},
		{RULE_FILTER, "a;b[", "column 3: not a regular expression"},
		{RULE_FILTER, "f@", "column 3: an item is missing"},
		{RULE_FILTER, "f@if:arg0>1", "column 6: expected arg1"},
		{RULE_FILTER, "f@if:arg1=1", "column 10: expected one of =="},
		{RULE_FILTER, "f@if:arg1>x", "column 11: 'x' is not a whole number"},
		{RULE_TRIGGER, "f", "needs an action"},
		{RULE_TRIGGER, "f@hidde", "column 3: 'hidde' is not an action; did you mean hide?"},
		{RULE_TRIGGER, "f@hide,dept=2", "column 8: 'dept' is not an action"},
		{RULE_TRIGGER, "f@depth", "depth needs a value"},
		{RULE_TRIGGER, "f@time=5lightyears", "column 8: '5lightyears' is not a time"},
		{RULE_TRIGGER, "f@color=pink", "column 9: 'pink' is not a colour"},
		{RULE_TRIGGER, "f@hide=1", "hide takes no value"},
		{RULE_TRIGGER, "f@read=faults", "'faults' is not a counter"},
		{RULE_TRIGGER, "f@read", "read needs a value"},
		{RULE_TRIGGER, "f@callsite", "uftrace's @callsite"},
		{RULE_TRIGGER, "f@color=red,if:arg1>1", "a condition chooses calls"},
		{RULE_ARGUMENT, "f@arg1/q", "column 8: "},
		{RULE_LOCATION, "a.c@depth=1", "only @hide"},
		{RULE_DEPTH, "0", "out of range"},
		{RULE_TID, "1,,2", "not a whole number"},
		{RULE_RANGE, "5ms", "needs a '~'"},
		{RULE_RANGE, "5ms~1ms", "ends before it starts"},
		{RULE_SIGNAL, "SIGUSR3@finish", "not a signal"},
		{RULE_SIGNAL, "KILL@finish", "cannot be caught"},
		{RULE_SIGNAL, "USR1@hide", "must be followed by @trace_on"},
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct filter_rules *rules;

		assert_error_says(parse(cases[i].option, cases[i].text, &rules), cases[i].message);
	}
}

static void test_signals(void **state)
{
	struct filter_rules *rules;

	(void)state;
	assert_no_error(parse(RULE_SIGNAL,
			      "SIGUSR1@TraceOn;usr2@trace-off;RTMIN+1@finish;STKFLT@finish",
			      &rules));
	assert_int_equal(filter_rules_signal_switch(rules, SIGUSR1), SWITCH_ON);
	assert_int_equal(filter_rules_signal_switch(rules, SIGUSR2), SWITCH_OFF);
	assert_int_equal(filter_rules_signal_switch(rules, SIGRTMIN + 1), SWITCH_FINISH);
	assert_int_equal(filter_rules_signal_switch(rules, SIGSTKFLT), SWITCH_FINISH);
	assert_int_equal(filter_rules_signal_switch(rules, SIGINT), SWITCH_NONE);
	filter_rules_destroy(rules);
}

static void assert_condition(const char *text, int64_t holds_for, int64_t fails_for)
{
	struct filter_rules *rules;

	assert_no_error(parse(RULE_FILTER, text, &rules));
	assert_true(condition_holds(&rules->functions.items->condition, holds_for, false));
	assert_false(condition_holds(&rules->functions.items->condition, fails_for, false));
	filter_rules_destroy(rules);
}

static void test_conditions(void **state)
{
	(void)state;
	assert_condition("f@if:arg1==-5", -5, 5);
	assert_condition("f@if:arg1!=5", 4, 5);
	assert_condition("f@if: arg1 < 5", 4, 5);
	assert_condition("f@if:arg1<=5", 5, 6);
	assert_condition("f@if:arg1>5", 6, 5);
	assert_condition("f@if:arg1>=5", 5, 4);
	assert_condition("f@if:arg1&0x8000000000000000", -1, INT64_MAX);
}

static const struct function_names factorial = {"factorial", "factorial", "libmath.so.1", false};

static void assert_wishes(enum rule_option option, const char *text, size_t spec_count,
			  struct function_wishes expected)
{
	struct filter_rules *rules;
	struct value_specs specs = {0};

	assert_no_error(parse(option, text, &rules));
	struct function_wishes wishes = filter_rules_wishes(rules, &factorial, &specs);

	assert_true(filter_rules_have_wishes(rules));
	assert_memory_equal(&wishes, &expected, sizeof(wishes));
	assert_int_equal(specs.count, spec_count);
	value_specs_deinit(&specs);
	filter_rules_destroy(rules);
}

static void test_wishes(void **state)
{
	const struct function_wishes none = {0};

	(void)state;
	assert_wishes(RULE_ARGUMENT, "fact.*", 0, (struct function_wishes){.auto_arguments = true});
	assert_wishes(RULE_RETVAL, "factorial", 0, (struct function_wishes){.auto_retval = true});
	assert_wishes(RULE_TRIGGER, "factorial@recover", 0, none);
	assert_wishes(RULE_ARGUMENT, "factorial@libmath,arg1,arg2/s", 2, none);
	assert_wishes(RULE_ARGUMENT, "factorial@libother,arg1", 0, none);
	assert_wishes(RULE_FILTER, "factorial@if:arg1>3", 1, none);
	assert_wishes(RULE_FILTER, "factorial@if:arg1>3,arg1/i32", 1, none);
}

static void assert_audit(const char *text, const char *expected)
{
	struct filter_rules *rules;
	string_vector sentences = {0};

	assert_no_error(parse(RULE_FILTER, text, &rules));
	struct pattern_audit *audit = pattern_audit_create(rules);

	pattern_audit_see(audit, &factorial);
	pattern_audit_describe(audit, &sentences);
	assert_string_equal(sentences.count ? sentences.items[0] : "", expected);
	string_vector_deinit(&sentences);
	pattern_audit_destroy(audit);
	filter_rules_destroy(rules);
}

static void test_audit(void **state)
{
	(void)state;
	assert_audit("factorial", "");
	assert_audit("factorail", "-F 'factorail' matches no function; did you mean factorial?");
	assert_audit("factorial;fact", "-F 'fact' matches no function; did you mean factorial?");
	assert_audit(
		"factorial@libc",
		"-F 'factorial@libc' matches no function in a module named 'libc'; there is one "
		"in libmath.so.1");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_function_patterns),
		cmocka_unit_test(test_simple_names_match_in_every_demangling_style),
		cmocka_unit_test(test_path_patterns),
		cmocka_unit_test(test_bad_rules_are_refused_at_their_place),
		cmocka_unit_test(test_signals),
		cmocka_unit_test(test_conditions),
		cmocka_unit_test(test_wishes),
		cmocka_unit_test(test_audit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
