/* The manual as plain text. */
#include "cmds/help/manual.h"

#define LINE_WIDTH 80
#define MEANING_COLUMN 28
#define EXAMPLE_MEANING_COLUMN 6

/* The line so far must end at `indent`. A newline in the words starts a paragraph. */
static void put_wrapped(struct text *out, const char *words, size_t indent)
{
	size_t column = indent;

	while (*words) {
		size_t length = strcspn(words, " \n");

		if (column > indent && column + 1 + length >= LINE_WIDTH) {
			text_putc(out, '\n');
			text_repeat(out, ' ', indent);
			column = indent;
		}
		text_printf(out, "%s%.*s", column > indent ? " " : "", (int)length, words);
		column += (column > indent) + length;
		words += length;
		if (*words == '\n') {
			text_putc(out, '\n');
			column = LINE_WIDTH;
		}
		words += *words != '\0';
	}
	text_putc(out, '\n');
}

static void put_option(struct text *out, const struct option_row *row)
{
	AUTO_TEXT struct text meaning = {0};
	size_t line_start = out->length;

	text_repeat(out, ' ', row->letter ? 2 : 6);
	manual_option_spelling(out, row);
	if (out->length - line_start + 2 > MEANING_COLUMN) {
		text_putc(out, '\n');
		line_start = out->length;
	}
	text_repeat(out, ' ', MEANING_COLUMN - (out->length - line_start));
	manual_option_meaning(&meaning, row);
	put_wrapped(out, text_string(&meaning), MEANING_COLUMN);
}

static void put_group(struct text *out, enum option_group group)
{
	text_printf(out, "\n%s:\n", option_table[group].title);
	for_each_option(row, group)
		put_option(out, row);
}

static void put_overview(struct text *out)
{
	put_wrapped(out, FTR_DESCRIPTION, 0);
	text_puts(out, "\nCommands:\n");
	for_each_command(command)
		text_printf(out, "  %-10s%s\n", command->name, command->summary);
	put_group(out, GROUP_GENERAL);
	text_puts(out, "\n'ftr help COMMAND' has a command's options, with examples.\n");
}

static void put_command(struct text *out, const struct command *command)
{
	put_wrapped(out, command->description, 0);
	text_puts(out, "\nExamples:\n");
	for_each_example(example, command) {
		text_printf(out, "  %s\n", example->line);
		text_repeat(out, ' ', EXAMPLE_MEANING_COLUMN);
		put_wrapped(out, example->meaning, EXAMPLE_MEANING_COLUMN);
	}
	for_each_group(group, command)
		put_group(out, *group);
}

void manual_usage(struct text *out, const struct command *command)
{
	text_puts(out, "usage: ");
	manual_synopsis(out, command);
	text_putc(out, '\n');
}

void manual_text(struct text *out, const struct command *command)
{
	manual_usage(out, command);
	text_putc(out, '\n');
	if (command)
		put_command(out, command);
	else
		put_overview(out);
}
