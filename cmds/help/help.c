/* `ftr help`, --help, --usage and --version. */
#include "cmds/command.h"
#include "cmds/destination.h"
#include "cmds/help/manual.h"
#include "cmds/message.h"
#include "utils/base/version.h"

static void write_version(struct text *out, const struct command *command)
{
	(void)command;
	text_printf(out, "ftr %s\n", version_string());
}

static void write_names(struct text *out, const struct command *command)
{
	(void)command;
	for_each_command(each)
		text_printf(out, "%s\n", each->name);
}

static const struct {
	const char *name;
	manual_fn *write;
} formats[] = {
	{"normal", manual_text},        {"man", manual_man_page}, {"bash", manual_bash_completion},
	{"zsh", manual_zsh_completion}, {"names", write_names},
};

static struct error *choose_format(const char *name, manual_fn **write)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		*write = formats[i].write;
		if (!strcmp(formats[i].name, name))
			return NULL;
	}
	return error_create(ERROR_USAGE, "help has no format '%s'; 'ftr help help' lists them",
			    name);
}

static struct error *choose_command(const char *name, const struct command **command)
{
	AUTO_TEXT struct text advice = {0};

	*command = command_named(name);
	if (*command)
		return command_check_present(*command);
	if (!command_suggest(name, &advice))
		text_puts(&advice, "; 'ftr help' lists them");
	return error_create(ERROR_USAGE, "'%s' is not a command%s", name, text_string(&advice));
}

static struct error *print(const struct options *options, manual_fn *write,
			   const struct command *command)
{
	/* `ftr html -o trace.html --help` must not overwrite the page. */
	struct options to_stdout = {.no_pager = options->no_pager || write != manual_text};
	struct destination destination;

	TRY(destination_init(&destination, &to_stdout));
	write(&destination.output.text, command);
	return destination_finish(&destination, NULL);
}

static struct error *help(const struct options *options)
{
	const struct command *command = NULL;
	manual_fn *write = manual_text;

	if (options->version)
		return print(options, write_version, NULL);
	if (options->help || options->usage)
		return print(options, options->help ? manual_text : manual_usage,
			     options->is_command_implied ? NULL : options->command);
	if (options->operand_count)
		TRY(choose_command(options->operands[0], &command));
	if (options->format)
		TRY(choose_format(options->format, &write));
	return print(options, write, command);
}

int command_help(const struct options *options)
{
	return exit_status_of(help(options));
}
