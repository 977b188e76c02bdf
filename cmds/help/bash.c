/* Completion for bash: two functions that hold the tables, and a fixed one that uses them. */
#include "cmds/help/manual.h"

/* Bash splits words at `=`, `:` and `@`, so `--color=y` and `ns::f` come as three each. */
static const char completer[] =
	"_ftr() {\n"
	"	local word=${COMP_WORDS[COMP_CWORD]} command='' option='' i each\n"
	"	local words options operands value\n"
	"	_ftr_command live\n"
	"	for ((i = 1; i < COMP_CWORD; i++)); do\n"
	"		each=${COMP_WORDS[i]}\n"
	"		if [[ $each =~ ^[=:@]+$ ]]; then\n"
	"			[[ $option ]] || option=$each value=''\n"
	"		elif [[ $option ]]; then\n"
	"			option=\n"
	"		elif [[ $each == -* ]]; then\n"
	"			_ftr_value \"${command:-live}\" \"$each\" \"${COMP_WORDS[i + 1]}\" "
	"&& option=$each\n"
	"		elif [[ ! $command ]] && _ftr_command \"$each\"; then\n"
	"			command=$each\n"
	"		elif [[ $operands == program ]]; then\n"
	"			compopt -o default 2>/dev/null\n"
	"			return 0\n"
	"		fi\n"
	"	done\n"
	"	if [[ $option ]]; then\n"
	"		word=${word#=}\n"
	"		case $value in\n"
	"		FILE) compopt -o default 2>/dev/null ;;\n"
	"		DIR) compopt -o dirnames 2>/dev/null ;;\n"
	"		*) words=$(compgen -P \"${word%\"${word##*[,+]}\"}\" -W \"$value\" -- "
	"\"${word##*[,+]}\") ;;\n"
	"		esac\n"
	"	elif [[ $word == -* ]]; then\n"
	"		words=$(compgen -W \"$options\" -- \"$word\")\n"
	"	elif [[ $operands == file ]]; then\n"
	"		compopt -o default 2>/dev/null\n"
	"	elif [[ $operands == command || (! $command && $word != */*) ]]; then\n"
	"		words=$(compgen -W \"$_ftr_commands\" -- \"$word\")\n"
	"	elif [[ $operands == program ]]; then\n"
	"		compopt -o filenames 2>/dev/null\n"
	"		words=$(compgen -c -- \"$word\")\n"
	"	fi\n"
	"	[[ ! $words ]] || mapfile -t COMPREPLY <<<\"$words\"\n"
	"}\n"
	"\n"
	"complete -F _ftr ftr\n";

static void put_command(struct text *out, const struct command *command)
{
	static const char *const operands[] = {
		[OPERANDS_NONE] = "none",       [OPERANDS_FUNCTION] = "function",
		[OPERANDS_FILE] = "file",       [OPERANDS_COMMAND] = "command",
		[OPERANDS_PROGRAM] = "program",
	};

	text_printf(out, "\t%s) operands='%s' options='", command->name,
		    operands[command->operands]);
	for_each_group(group, command) {
		for_each_option(row, *group)
			text_printf(out, " --%s", row->name);
	}
	text_puts(out, "' ;;\n");
}

static void put_value(struct text *out, const char *command, const struct option_row *row)
{
	text_printf(out, "\t%s:--%s", command, row->name);
	if (row->letter)
		text_printf(out, " | %s:-%c", command, row->letter);
	/* A mode's value is optional, so only `=` brings one. */
	text_puts(out, row->kind == OPTION_MODE ? ") [[ $3 == = ]] && value='" : ") value='");
	if (!strcmp(row->value, "FILE") || !strcmp(row->value, "DIR"))
		text_puts(out, row->value);
	else
		option_list_choices(row, " ", out);
	text_puts(out, "' ;;\n");
}

static void put_values(struct text *out, const struct command *command)
{
	for_each_group(group, command) {
		for_each_option(row, *group) {
			if (row->value && !manual_repeats_option(command, row))
				put_value(out, command->name, row);
		}
	}
}

void manual_bash_completion(struct text *out, const struct command *command)
{
	static const char end_of_table[] = "\t*) return 1 ;;\n\tesac\n}\n\n";

	(void)command;
	text_puts(out, "# Written by 'ftr help --format=bash'.\n\n_ftr_commands='");
	for_each_command(each)
		text_printf(out, " %s", each->name);
	text_puts(out, "'\n\n_ftr_command() {\n\tcase $1 in\n");
	for_each_command(each)
		put_command(out, each);
	text_puts(out, end_of_table);
	text_puts(out, "_ftr_value() {\n\tcase $1:$2 in\n");
	for_each_command(each)
		put_values(out, each);
	text_puts(out, end_of_table);
	text_puts(out, completer);
}
