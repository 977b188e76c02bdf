/* The command line, option files, and the consistency of the tables. */
#include "tests/unit/trace_builder.h"

#include <stdio.h>
#include <sys/mman.h>

#include "cmds/command_table.h"

struct parsed {
	struct options options;
	char *line;
	char *argv[32];
};

static int set_up(void **state)
{
	*state = xcalloc(1, sizeof(struct parsed));
	return 0;
}

static void clear(struct parsed *parsed)
{
	options_deinit(&parsed->options);
	free(parsed->line);
	*parsed = (struct parsed){0};
}

static int tear_down(void **state)
{
	clear(*state);
	free(*state);
	return 0;
}

static struct error *parse(struct parsed *parsed, const char *line)
{
	size_t count = 0;

	clear(parsed);
	parsed->line = xstrdup(line);
	for (char *rest = parsed->line; rest;)
		parsed->argv[count++] = strsep(&rest, " ");
	return options_init(&parsed->options, parsed->argv);
}

static const struct options *accepted(struct parsed *parsed, const char *line)
{
	assert_no_error(parse(parsed, line));
	return &parsed->options;
}

/* `format` has a %s for the file's path. */
static struct error *parse_with_file(struct parsed *parsed, const char *format, const char *content)
{
	AUTO_CLOSE int fd = memfd_create("options", 0);
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
	AUTO_FREE char *line = xasprintf(format, path);

	assert_true(dprintf(fd, content, path) >= 0);
	return parse(parsed, line);
}

static void assert_rules(const struct options *options, const char *expected)
{
	AUTO_TEXT struct text texts = {0};

	vector_for_each(rule, &options->filter.texts)
		text_printf(&texts, "<%s>", rule->text);
	assert_string_equal(text_string(&texts), expected);
}

static void test_options_end_at_the_program(void **state)
{
	const struct options *options = accepted(*state, "ftr -aD3 ./prog -v replay");

	assert_string_equal(options->command->name, "live");
	assert_true(options->filter.auto_args);
	assert_rules(options, "<3>");
	assert_int_equal(options->verbosity, 0);
	assert_int_equal(options->operand_count, 3);
	assert_null(options->operands[3]);
	assert_string_equal(accepted(*state, "ftr record info")->operands[0], "info");
	assert_string_equal(accepted(*state, "ftr -- info")->command->name, "live");
	assert_string_equal(accepted(*state, "ftr record -- -x")->operands[0], "-x");
}

static void test_reading_commands_take_options_anywhere(void **state)
{
	const struct options *options = accepted(*state, "ftr -d x graph main -D 2 --no-lib");

	assert_string_equal(options->command->name, "graph");
	assert_string_equal(options_directory(options), "x");
	assert_string_equal(options->operands[0], "main");
	assert_rules(options, "<2>");
	assert_true(options->filter.no_libcall);
}

static void test_values(void **state)
{
	const struct options *options =
		accepted(*state, "ftr info -f a -f b -vv --color=Off --demangle full -b 64MiB "
				 "--match=glob --chrome --min-percent 1.5% --sample-time 15 us "
				 "--force --no-sched --clock=mono --max-threads 9");

	assert_string_equal(options->fields, "a,b");
	assert_int_equal(options->verbosity, 2);
	assert_int_equal(options->color, COLOR_MODE_OFF);
	assert_int_equal(options->demangle, DEMANGLE_FULL);
	assert_int_equal(options->record.buffer_size, 64 << 20);
	assert_true(options->filter.match_glob);
	assert_string_equal(options->format, "chrome");
	assert_true(options->min_percent == 1.5);
	assert_int_equal(options->sample_time, 15000);
	assert_string_equal(options->record.clock, "mono");
	assert_int_equal(options->record.max_threads, 9);
	assert_rules(accepted(*state, "ftr record -t 15 us ./prog"), "<15 us>");
	assert_rules(accepted(*state, "ftr record -t 15 us"), "<15>");
}

static void test_mistakes(void **state)
{
	static const char *const cases[][2] = {
		{"ftr replay --colour=no", "unknown option '--colour'; did you mean --color"},
		{"ftr replay -no-pager", "'o-pager' is not a whole number"},
		{"ftr replay -x", "unknown option '-x'; 'ftr help replay'"},
		{"ftr replay -ax", "unknown option '-x' in '-ax'"},
		{"ftr replay --no-", "ambiguous option '--no-'"},
		{"ftr replay -D", "-D needs a value"},
		{"ftr replay --flat=1", "--flat takes no value"},
		{"ftr replay --color=red",
		 "--color: 'red' is not offered; choose from: auto, yes, no"},
		{"ftr replay --data=", "the value is empty"},
		{"ftr replay --min-percent nan", "not a percentage"},
		{"ftr replay -t 5x", "-t '5x': "},
		{"ftr replay ftr.data", "replay does not expect 'ftr.data'"},
		{"ftr graph a b", "graph does not expect 'b'"},
		{"ftr record -a", "no program is named"},
		{"ftr record -b 0 x", "-b: 0 is out of range"},
		{"ftr record --clock boot x", "'boot' is not offered"},
		{"ftr record --host=h x", "uftrace's --host is not in ftr"},
		{"ftr record -aS x.py x", "uftrace's -S/--script is not in ftr"},
		{"ftr recv", "uftrace's 'recv' command is not in ftr"},
		{"ftr replay --opt-file /no/such", "cannot read the option file '/no/such'"},
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_error_says(parse(*state, cases[i][0]), cases[i][1]);
}

static void test_option_files(void **state)
{
	struct parsed *parsed = *state;

	assert_no_error(parse_with_file(parsed, "ftr replay -D1 --opt-file %s -D2",
					"\ufeff# it's a comment\r\n\r\n-F 'operator new' # too\r\n"
					"--notrace=\"a#b\" -H a\\.b \\\r\n-t 15 \u00b5s\r-Z\t1"));
	assert_rules(&parsed->options, "<1><operator new><a#b><a\\.b><15 \u00b5s><1><2>");

	assert_no_error(parse_with_file(parsed, "ftr --opt-file=%s -v", "record -a\n./prog -x\n"));
	assert_string_equal(parsed->options.command->name, "record");
	assert_string_equal(parsed->options.operands[1], "-x");
	assert_int_equal(parsed->options.verbosity, 1);
	assert_no_error(parse_with_file(parsed, "ftr replay --opt-file=%s", ""));
}

static void test_mistakes_in_option_files_name_the_line(void **state)
{
	static const char *const cases[][2] = {
		{"\r\n\r\n--nonsense", ":3: unknown option"},
		{"-a\r-F 'main\n'", ":2: a ' is not closed"},
		{"-a\n-T f@depth=x", ":2: -T 'f@depth=x': column 9"},
		{"-F", ":1: -F needs a value"},
		{"-F a b", ":1: 'b' and './prog' both stand where the program should"},
		{"--opt-file %s", "name itself?"},
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_error_says(
			parse_with_file(*state, "ftr record --opt-file %s ./prog", cases[i][0]),
			cases[i][1]);
}

static void assert_agrees_with_namesakes(const struct option_row *row)
{
	for (size_t group = 0; group < OPTION_GROUPS; group++) {
		for_each_option(other, group) {
			if (strcmp(row->name, other->name) != 0) {
				assert_true(!row->letter || row->letter != other->letter);
				continue;
			}
			assert_int_equal(row->letter, other->letter);
			assert_int_equal(row->kind, other->kind);
			assert_int_equal(row->field, other->field);
			assert_int_equal(!row->value, !other->value);
		}
	}
}

static void test_rows_of_one_name_are_parsed_alike(void **state)
{
	(void)state;
	for (size_t group = 0; group < OPTION_GROUPS; group++) {
		for_each_option(row, group)
			assert_agrees_with_namesakes(row);
	}
}

static void test_every_group_is_shown_by_some_command(void **state)
{
	bool is_shown[OPTION_GROUPS] = {[GROUP_NONE] = true, [GROUP_UNLISTED] = true};

	(void)state;
	for_each_command(command) {
		assert_int_equal(command->groups[MAX_COMMAND_GROUPS - 1], GROUP_NONE);
		assert_null(command->examples[MAX_COMMAND_EXAMPLES - 1].line);
		assert_non_null(command->examples[0].line);
		for_each_group(group, command)
			is_shown[*group] = true;
	}
	assert_null(memchr(is_shown, false, sizeof(is_shown)));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(test_options_end_at_the_program),
		TEST(test_reading_commands_take_options_anywhere),
		TEST(test_values),
		TEST(test_mistakes),
		TEST(test_option_files),
		TEST(test_mistakes_in_option_files_name_the_line),
		TEST(test_rows_of_one_name_are_parsed_alike),
		TEST(test_every_group_is_shown_by_some_command),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
