/* Completion for zsh. */
#include "cmds/help/manual.h"

/* Appends the first sentence, for use inside single quotes and a specification of _arguments. */
static void put_description(struct text *out, const char *words)
{
	const char *end = strstr(words, ". ") ?: words + strlen(words);

	for (; words < end; words++) {
		if (*words == '\'')
			text_puts(out, "'\\''");
		else
			text_printf(out, "%s%c", strchr("[]:\\", *words) ? "\\" : "", *words);
	}
}

static void put_value(struct text *out, const struct option_row *row)
{
	text_printf(out, "%s:%s:", row->kind == OPTION_MODE ? ":" : "", row->value);
	if (row->choices) {
		text_puts(out, row->kind == OPTION_LIST ? "_sequence compadd - " : "compadd - ");
		option_list_choices(row, " ", out);
	} else if (!strcmp(row->value, "FILE")) {
		text_puts(out, "_files");
	} else if (!strcmp(row->value, "DIR")) {
		text_puts(out, "_files -/");
	} else {
		text_putc(out, ' ');
	}
}

static void put_meaning(struct text *out, const struct option_row *row)
{
	text_putc(out, '[');
	put_description(out, row->help);
	text_putc(out, ']');
	if (row->value)
		put_value(out, row);
	text_puts(out, "' \\\n");
}

static void put_option(struct text *out, const struct option_row *row)
{
	if (row->letter) {
		text_printf(out, "\t\t'*-%c%s", row->letter, row->value ? "+" : "");
		put_meaning(out, row);
	}
	text_printf(out, "\t\t'*--%s%s", row->name, row->value ? "=" : "");
	if (row->kind == OPTION_MODE)
		text_putc(out, '-');
	put_meaning(out, row);
}

static void put_command(struct text *out, const struct command *command)
{
	static const char *const operands[] = {
		[OPERANDS_NONE] = "",
		[OPERANDS_FUNCTION] = "':function: '",
		[OPERANDS_FILE] = "':file:_files'",
		[OPERANDS_COMMAND] = "':command:_ftr_commands'",
		[OPERANDS_PROGRAM] = "'(-)*::program:_normal'",
	};

	text_printf(out, "_ftr-%s() {\n\t_arguments -s -S \\\n", command->name);
	for_each_group(group, command) {
		for_each_option(row, *group) {
			if (!manual_repeats_option(command, row))
				put_option(out, row);
		}
	}
	text_printf(out, "\t\t%s\n}\n\n", operands[command->operands]);
}

void manual_zsh_completion(struct text *out, const struct command *command)
{
	(void)command;
	text_puts(out, "#compdef ftr\n# Written by 'ftr help --format=zsh'.\n\n"
		       "_ftr_commands() {\n\tlocal -a commands=(\n");
	for_each_command(each) {
		text_printf(out, "\t\t'%s:", each->name);
		put_description(out, each->summary);
		text_puts(out, "'\n");
	}
	text_puts(out, "\t)\n\t_describe command commands\n}\n\n");
	for_each_command(each)
		put_command(out, each);
	text_puts(out, "_ftr() {\n"
		       "\tif (( CURRENT > 2 && $+functions[_ftr-$words[2]] )); then\n"
		       "\t\tshift words\n"
		       "\t\t(( CURRENT-- ))\n"
		       "\t\t_ftr-$words[1]\n"
		       "\telif [[ $CURRENT == 2 && $PREFIX != (-*|*/*) ]]; then\n"
		       "\t\t_ftr_commands || _ftr-live\n"
		       "\telse\n"
		       "\t\t_ftr-live\n"
		       "\tfi\n"
		       "}\n\n"
		       "_ftr \"$@\"\n");
}
