/*
 * The input is an option file, and with a word on each line also a command line. Options that are
 * accepted then filter a few calls.
 */
#include <sys/mman.h>

#include "cmds/options.h"
#include "utils/base/output.h"
#include "utils/filter/filter.h"
#include "utils/values/spec.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const struct trace_function functions[] = {
	{.symbol = "main", .name = "main", .size = 80, .file = "/src/main.c"},
	{.symbol = "_ZN1A1fEv", .name = "A::f()", .size = 8, .file = "a.cc"},
	{.symbol = "puts", .name = "puts", .is_library_call = true},
};

static const struct event events[] = {
	{.time = 10, .kind = EVENT_ENTRY, .function = 0},
	{.time = 20, .kind = EVENT_ENTRY, .function = 1},
	{.time = 30, .kind = EVENT_SUSPEND},
	{.time = 40, .kind = EVENT_RESUME},
	{.time = 50, .kind = EVENT_ENTRY, .function = 2},
	{.time = 60, .kind = EVENT_EXIT, .function = 2},
	{.time = 2000, .kind = EVENT_EXIT, .function = 1},
	{.time = 3000, .kind = EVENT_EXIT, .function = 0},
};

static void check_balance(const struct filter *filter)
{
	struct stream_filter *stream = stream_filter_create(filter);
	const struct event *kept;
	size_t count = stream_filter_run(stream, events, ARRAY_SIZE(events), &kept);
	int open = 0;

	for (size_t i = 0; i < count && open >= 0; i++)
		open += (kept[i].kind == EVENT_ENTRY) - (kept[i].kind == EVENT_EXIT);
	if (open)
		abort();
	stream_filter_destroy(stream);
}

static void use_rules(const struct filter_rules *rules)
{
	struct filter *filter = filter_create(rules, events[0].time);
	struct pattern_audit *audit = pattern_audit_create(rules);
	struct value_specs specs = {0};
	string_vector sentences = {0};

	for (size_t i = 0; i < ARRAY_SIZE(functions); i++) {
		const struct trace_function *function = &functions[i];
		struct function_names names = {function->symbol, function->name, "prog",
					       function->is_library_call};

		filter_add_function(filter, function, names.module);
		filter_rules_wishes(rules, &names, &specs);
		pattern_audit_see(audit, &names);
	}
	filter_add_thread(filter, &(struct trace_thread){.tid = 1});
	check_balance(filter);
	pattern_audit_describe(audit, &sentences);
	filter_describe_idle_rules(filter, &sentences);
	string_vector_deinit(&sentences);
	value_specs_deinit(&specs);
	pattern_audit_destroy(audit);
	filter_destroy(filter);
}

static void try_command_line(char **argv)
{
	struct options options;
	struct filter_rules *rules = NULL;
	struct error *error = options_init(&options, argv);

	if (!error)
		error = filter_rules_create(&options.filter, &rules);
	if (rules)
		use_rules(rules);
	filter_rules_destroy(rules);
	error_destroy(error);
	options_deinit(&options);
}

static void try_as_file(const uint8_t *data, size_t size)
{
	AUTO_CLOSE int fd = memfd_create("options", 0);
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);

	if (!write_all(fd, data, size))
		abort();
	try_command_line((char *[]){"ftr", "replay", "--opt-file", path, NULL});
}

static void try_as_words(char *text)
{
	string_vector argv = {0};

	vector_push(&argv, "ftr");
	while (text)
		vector_push(&argv, strsep(&text, "\n"));
	vector_push(&argv, NULL);
	try_command_line(argv.items);
	vector_deinit(&argv);
}

/* The fuzzer must read no file but its own. Quotes inside a word do not hide the option. */
static bool may_name_a_file(const char *text)
{
	for (text = strchr(text, 'o'); text; text = strchr(text + 1, 'o')) {
		if (text[1 + strspn(text + 1, "\"'")] == 'p')
			return true;
	}
	return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = xstrndup((const char *)data, size);

	if (may_name_a_file(text))
		return 0;
	try_as_file(data, size);
	try_as_words(text);
	return 0;
}
