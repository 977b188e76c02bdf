/* Walks the command line and its option files. */
#include "cmds/options.h"

#include <getopt.h>

#include "cmds/command_table.h"
#include "cmds/option_file.h"
#include "utils/base/nearest.h"
#include "utils/base/strings.h"
#include "utils/base/units.h"

#define DEFAULT_DIRECTORY "ftr.data"
#define MAX_OPTION_FILES 32
#define FIRST_LONG_CODE 256 /* getopt's code for a row without a letter is this plus its index */

struct parser {
	struct options *options;
	VECTOR(const struct option_row *) rows; /* one for each name */
	VECTOR(struct option) long_options;     /* the same, for getopt */
	struct text letters;
	word_vector operands;
	size_t files_read;
};

/* The words of the command line or of one file that are still to be read. */
struct words {
	const struct word *next;
	size_t left;
};

static struct error *parse_words(struct parser *parser, const word_vector *all);

static struct error *at(const struct word *word, struct error *error)
{
	return word->origin ? error_wrap(error, "%s", word->origin) : error;
}

static const struct word *take(struct words *words)
{
	words->left--;
	return words->next++;
}

static void add_row(struct parser *parser, const struct option_row *row)
{
	vector_for_each(known, &parser->rows) {
		if (!strcmp((*known)->name, row->name))
			return;
	}

	/* One that is refused is so by name, with or without a value. */
	int if_no_value = row->kind == OPTION_MISSING ? optional_argument : no_argument;
	int if_value = row->kind == OPTION_MODE ? optional_argument : required_argument;

	*vector_add(&parser->long_options) = (struct option){
		.name = row->name,
		.has_arg = row->value ? if_value : if_no_value,
		.val = row->letter ?: FIRST_LONG_CODE + (int)parser->rows.count,
	};
	vector_push(&parser->rows, row);
	if (row->letter)
		text_printf(&parser->letters, "%c%s", row->letter, row->value ? ":" : "");
}

static void parser_init(struct parser *parser, struct options *options)
{
	*parser = (struct parser){.options = options};
	text_puts(&parser->letters, "+:");
	for (size_t group = 0; group < OPTION_GROUPS; group++) {
		for_each_option(row, group)
			add_row(parser, row);
	}
	*vector_add(&parser->long_options) = (struct option){0};
}

static void parser_deinit(struct parser *parser)
{
	vector_deinit(&parser->rows);
	vector_deinit(&parser->long_options);
	vector_deinit(&parser->operands);
	text_deinit(&parser->letters);
}

static const struct option_row *row_with_code(const struct parser *parser, int code)
{
	for (size_t i = 0; i < parser->rows.count; i++) {
		if (parser->long_options.items[i].val == code)
			return parser->rows.items[i];
	}
	return NULL;
}

static struct error *unknown_option(const struct parser *parser, const char *word, int letter)
{
	const char *start = word + strspn(word, "-");
	AUTO_FREE char *name = xstrndup(start, strcspn(start, "="));
	AUTO_TEXT struct text advice = {0};
	AUTO_NEAREST struct nearest nearest;
	size_t completions = 0;

	nearest_init(&nearest, name);
	vector_for_each(row, &parser->rows) {
		ASSUME(*row);
		completions += *name && starts_with((*row)->name, name);
		if ((*row)->kind != OPTION_MISSING)
			nearest_offer(&nearest, (*row)->name);
	}
	if (!nearest_suggest(&nearest, "--", &advice))
		text_printf(&advice, "; 'ftr help %s' lists the options",
			    parser->options->command ? parser->options->command->name : "live");
	if (letter && word[2])
		return error_create(ERROR_USAGE, "unknown option '-%c' in '%s'%s", letter, word,
				    text_string(&advice));
	return error_create(ERROR_USAGE, "%s option '%.*s'%s",
			    !letter && completions > 1 ? "ambiguous" : "unknown",
			    (int)strcspn(word, "="), word, text_string(&advice));
}

static bool takes_program(const struct parser *parser)
{
	return !parser->options->command || parser->options->command->operands == OPERANDS_PROGRAM;
}

static bool succeeds(struct error *error)
{
	bool has_failed = error;

	error_destroy(error);
	return !has_failed;
}

/* `-t 15 us`, without quotes, means 15 us and not 15 ns and a program named `us`. */
static const char *with_unit(struct parser *parser, const struct option_row *row, const char *value,
			     struct words *words)
{
	bool is_time = !strcmp(row->value, "TIME");
	uint64_t number;

	if ((!is_time && strcmp(row->value, "SIZE") != 0) || !words->left || !*words->next->text)
		return value;
	if (words->left == 1 && !words->next->origin && takes_program(parser))
		return value;

	AUTO_FREE char *joined = xasprintf("%s %s", value, words->next->text);

	if (!succeeds(is_time ? parse_duration(joined, &number) : parse_size(joined, &number)))
		return value;
	take(words);
	vector_push(&parser->options->strings, TAKE(joined));
	return *vector_last(&parser->options->strings);
}

static struct error *parse_file(struct parser *parser, const char *path)
{
	word_vector words = {0};

	if (++parser->files_read > MAX_OPTION_FILES)
		return error_create(ERROR_USAGE, "too many option files; does '%s' name itself?",
				    path);

	struct error *error = option_file_read(path, &parser->options->strings, &words);

	if (!error)
		error = parse_words(parser, &words);
	vector_deinit(&words);
	return error;
}

static char *spelling_of(const struct option_row *row, const char *word)
{
	return word[1] == '-' ? xasprintf("--%s", row->name) : xasprintf("-%c", row->letter);
}

/* Acts on one answer of getopt. */
static struct error *apply(struct parser *parser, int code, const struct word *word,
			   struct words *words)
{
	const struct option_row *row =
		row_with_code(parser, code == '?' || code == ':' ? optopt : code);

	if (!row)
		return unknown_option(parser, word->text, optopt);

	AUTO_FREE char *spelling = spelling_of(row, word->text);

	if (row->kind == OPTION_MISSING)
		return error_create(ERROR_USAGE, "uftrace's %s%s%s is not in ftr; %s", spelling,
				    spelling[1] == '-' ? "" : "/--",
				    spelling[1] == '-' ? "" : row->name, row->help);
	if (code == ':')
		return error_create(ERROR_USAGE, "%s needs a value; write %s %s", spelling,
				    spelling, row->value);
	if (code == '?')
		return error_create(ERROR_USAGE, "%s takes no value", spelling);

	const char *value = row->value ? with_unit(parser, row, optarg, words) : NULL;

	return error_wrap(option_store(row, value, word->origin, parser->options), "%s", spelling);
}

/* getopt sees one word and its follower at a time, so that option files can nest. */
static struct error *parse_option(struct parser *parser, struct words *words)
{
	const struct word *word = take(words);
	char *argv[] = {"ftr", word->text, words->left ? words->next->text : NULL, NULL};

	optind = 0;
	while (optind < 2) {
		int code = getopt_long(words->left ? 3 : 2, argv, text_string(&parser->letters),
				       parser->long_options.items, NULL);
		const struct option_row *row = row_with_code(parser, code);

		if (optind == 3)
			take(words);
		if (row && row->kind == OPTION_FILE)
			return parse_file(parser, optarg);
		TRY(at(word, apply(parser, code, word, words)));
	}
	return NULL;
}

static struct error *add_program(struct parser *parser, struct words *words)
{
	const struct word *first = parser->operands.items;

	if (first && words->left)
		return at(first, error_create(ERROR_USAGE,
					      "'%s' and '%s' both stand where the program should; "
					      "name one, and quote values that have spaces",
					      first->text, words->next->text));
	while (words->left)
		vector_push(&parser->operands, *take(words));
	return NULL;
}

static struct error *parse_operand(struct parser *parser, struct words *words)
{
	struct options *options = parser->options;
	const struct command *named = command_named(words->next->text);
	bool repeats_command = named && named == options->command && words->next->origin;

	if (named && (!options->command || repeats_command) && !parser->operands.count) {
		options->command = named;
		return at(take(words), command_check_present(named));
	}
	if (takes_program(parser))
		return add_program(parser, words);
	vector_push(&parser->operands, *take(words));
	return NULL;
}

static struct error *parse_words(struct parser *parser, const word_vector *all)
{
	struct words words = {all->items, all->count};

	while (words.left && strcmp(words.next->text, "--") != 0) {
		const char *text = words.next->text;

		TRY(text[0] == '-' && text[1] ? parse_option(parser, &words)
					      : parse_operand(parser, &words));
	}
	if (!words.left)
		return NULL;
	take(&words);
	return add_program(parser, &words);
}

static struct error *check_operands(const struct parser *parser)
{
	const struct command *command = parser->options->command;
	size_t allowed = command->operands == OPERANDS_NONE ? 0 : 1;

	if (command->operands == OPERANDS_PROGRAM && !parser->operands.count)
		return error_create(ERROR_USAGE,
				    "no program is named; write 'ftr %s PROGRAM', or "
				    "see 'ftr help'",
				    command->name);
	if (command->operands == OPERANDS_PROGRAM || parser->operands.count <= allowed)
		return NULL;

	const struct word *extra = &parser->operands.items[allowed];

	return at(extra, error_create(ERROR_USAGE, "%s does not expect '%s'; %s", command->name,
				      extra->text,
				      allowed ? "it takes one name"
					      : "name a trace with -d, or a function with -F"));
}

static struct error *check_rules(const struct options *options)
{
	struct filter_rules *rules;

	TRY(filter_rules_create(&options->filter, &rules));
	filter_rules_destroy(rules);
	return NULL;
}

static struct error *finish(struct parser *parser)
{
	struct options *options = parser->options;

	options->is_command_implied = !options->command;
	if (!options->command)
		options->command = command_named("live");
	options->operands = xcalloc(parser->operands.count + 1, sizeof(*options->operands));
	vector_for_each(operand, &parser->operands)
		options->operands[options->operand_count++] = operand->text;
	if (options->help || options->usage || options->version || options->list_events)
		return NULL;
	TRY(check_rules(options));
	return check_operands(parser);
}

struct error *options_init(struct options *options, char **argv)
{
	struct parser parser;
	word_vector words = {0};

	*options = (struct options){
		.argv = argv,
		.replay.column_offset = 8,
		.report.sort_column = 2,
	};
	for (size_t i = 1; argv[i - 1] && argv[i]; i++)
		*vector_add(&words) = (struct word){.text = argv[i]};
	parser_init(&parser, options);

	struct error *error = parse_words(&parser, &words) ?: finish(&parser);

	parser_deinit(&parser);
	vector_deinit(&words);
	return error;
}

void options_deinit(struct options *options)
{
	vector_deinit(&options->filter.texts);
	string_vector_deinit(&options->strings);
	free(options->operands);
}

const char *options_directory(const struct options *options)
{
	return options->directory ?: DEFAULT_DIRECTORY;
}
