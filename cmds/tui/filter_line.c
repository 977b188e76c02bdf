#include "cmds/tui/filter_line.h"

#include <inttypes.h>

#include "cmds/option_file.h"
#include "cmds/option_table.h"
#include "utils/analysis/functions.h"

static void add_word(struct text *line, const char *word)
{
	bool is_bare = *word && !strpbrk(word, " \t\"'#\\");

	if (line->length)
		text_putc(line, ' ');
	if (is_bare) {
		text_puts(line, word);
	} else if (!strchr(word, '\'')) {
		text_printf(line, "'%s'", word);
	} else {
		text_putc(line, '"');
		for (; *word; word++)
			text_printf(line, "%s%c", strchr("\"\\", *word) ? "\\" : "", *word);
		text_putc(line, '"');
	}
}

static void add_option(struct text *line, const struct option_row *row)
{
	AUTO_FREE char *spelling =
		row->letter ? xasprintf("-%c", row->letter) : xasprintf("--%s", row->name);

	add_word(line, spelling);
}

static void add_rule(struct text *line, const struct rule_text *rule)
{
	for_each_option(row, GROUP_FILTERS) {
		if (row->kind != OPTION_RULE || row->rule != rule->option)
			continue;
		add_option(line, row);
		add_word(line, rule->text);
	}
}

/* True for the rows that store into the filter's options, whichever group shows them. */
static bool is_filter_setting(const struct option_row *row)
{
	return row->field - offsetof(struct options, filter) < sizeof(struct filter_options) &&
	       row->field != offsetof(struct options, filter.auto_args);
}

static void add_setting(struct text *line, const struct option_row *row, const void *field)
{
	if (row->kind == OPTION_INTEGER ? !*(const int64_t *)field : !*(const bool *)field)
		return;
	add_option(line, row);
	if (row->kind == OPTION_INTEGER)
		text_printf(line, " %" PRId64, *(const int64_t *)field);
	else if (row->kind == OPTION_EITHER)
		text_printf(line, "=%s", strrchr(row->choices, ' ') + 1);
}

void filter_line_from_options(struct text *line, const struct options *options)
{
	bool is_added[sizeof(*options)] = {0};

	for (size_t group = 0; group < OPTION_GROUPS; group++) {
		for_each_option(row, group) {
			if (is_filter_setting(row) && !is_added[row->field])
				add_setting(line, row, (const char *)options + row->field);
			is_added[row->field] = true;
		}
	}
	vector_for_each(rule, &options->filter.texts)
		add_rule(line, rule);
}

void filter_line_add_function(struct text *line, const char *option, const char *name)
{
	const char *typed = text_string(line);
	bool is_glob = strstr(typed, "--match=glob") || strstr(typed, "--match glob");
	AUTO_TEXT struct text pattern = {0};

	text_name_pattern(&pattern, name, is_glob);
	add_word(line, option);
	add_word(line, text_string(&pattern));
}

static bool is_spelled(const struct option_row *row, const char *word)
{
	if (word[1] != '-')
		return word[1] == row->letter;
	return strncmp(word + 2, row->name, strcspn(word + 2, "=")) == 0;
}

/* The parser takes every option, and the others would do nothing here. */
static struct error *check_is_filter(const char *word)
{
	if (*word != '-' || !word[1])
		return NULL;
	for (size_t group = 0; group < OPTION_GROUPS; group++)
		for_each_option(row, group)
			if ((group == GROUP_FILTERS || is_filter_setting(row)) &&
			    is_spelled(row, word))
				return NULL;
	return error_create(ERROR_USAGE, "%s is no filter; 'ftr help tui' lists them", word);
}

static struct error *rules_for_thread(struct options *options, int32_t tid,
				      struct filter_rules **rules)
{
	AUTO_FREE char *number = xasprintf("%" PRId32, tid);
	const struct rule_text chosen = {RULE_TID, number, NULL};
	size_t kept = 0;

	if (options->operand_count)
		return error_create(ERROR_USAGE, "'%s' is no option; write -F %s",
				    options->operands[0], options->operands[0]);
	if (tid) {
		vector_push(&options->filter.texts, chosen);
		vector_for_each(rule, &options->filter.texts)
			if (rule->option != RULE_TID || rule->text == number)
				options->filter.texts.items[kept++] = *rule;
		options->filter.texts.count = kept;
	}
	return filter_rules_create(&options->filter, rules);
}

static struct error *parse_words(const word_vector *words, int32_t tid, struct filter_rules **rules)
{
	AUTO_FREE char **argv = xcalloc(words->count + 3, sizeof(*argv));
	struct options options;

	argv[0] = "ftr";
	argv[1] = "tui";
	for (size_t i = 0; i < words->count; i++) {
		argv[i + 2] = words->items[i].text;
		TRY(check_is_filter(argv[i + 2]));
	}

	struct error *error =
		options_init(&options, argv) ?: rules_for_thread(&options, tid, rules);

	options_deinit(&options);
	return error;
}

struct error *filter_line_parse(const char *line, int32_t tid, struct filter_rules **rules)
{
	string_vector strings = {0};
	word_vector words = {0};
	struct error *error = option_text_split("filters", line, &strings, &words);

	if (!error)
		error = parse_words(&words, tid, rules);
	vector_deinit(&words);
	string_vector_deinit(&strings);
	return error;
}
