/* What the forms of the manual share. */
#include "cmds/help/manual.h"

void manual_synopsis(struct text *out, const struct command *command)
{
	static const char *const operands[] = {
		[OPERANDS_NONE] = "",
		[OPERANDS_FUNCTION] = " [FUNC]",
		[OPERANDS_FILE] = " [FILE]",
		[OPERANDS_COMMAND] = " [COMMAND]",
		[OPERANDS_PROGRAM] = " PROGRAM [ARGUMENT...]",
	};

	if (command)
		text_printf(out, "ftr %s [OPTION...]%s", command->name,
			    operands[command->operands]);
	else
		text_puts(out, "ftr [COMMAND] [OPTION...] [PROGRAM [ARGUMENT...]]");
}

void manual_option_spelling(struct text *out, const struct option_row *row)
{
	if (row->letter)
		text_printf(out, "-%c, ", row->letter);
	text_printf(out, "--%s", row->name);
	if (row->value)
		text_printf(out, row->kind == OPTION_MODE ? "[=%s]" : "=%s", row->value);
}

void manual_option_meaning(struct text *out, const struct option_row *row)
{
	text_puts(out, row->help);
	if (row->choices) {
		text_puts(out, ": ");
		option_list_choices(row, ", ", out);
	}
	text_putc(out, '.');
}

bool manual_repeats_option(const struct command *command, const struct option_row *row)
{
	for_each_group(group, command) {
		for_each_option(first, *group) {
			if (!strcmp(first->name, row->name))
				return first != row;
		}
	}
	return false;
}
