#include "cmds/command.h"
#include "cmds/command_table.h"
#include "cmds/message.h"
#include "utils/record/program.h"

/* In `ftr repaly`, a missing program is more likely a mistyped command. */
static struct error *check_not_mistyped(const char *program)
{
	AUTO_TEXT struct text advice = {0};

	if (strchr(program, '/') || !command_suggest(program, &advice) || !access(program, F_OK))
		return NULL;

	AUTO_FREE char *path = search_path(program);

	if (path)
		return NULL;
	return error_create(ERROR_USAGE, "'%s' is neither a command nor a program%s", program,
			    text_string(&advice));
}

static struct error *prepare(const struct options *options)
{
	if (options->is_command_implied)
		TRY(check_not_mistyped(options->operands[0]));
	return options->logfile ? say_to_file(options->logfile) : NULL;
}

static int run(const struct options *options)
{
	if (options->help || options->usage || options->version)
		return command_help(options);
	if (options->list_events)
		return command_list_events(options);

	struct error *error = prepare(options);

	return error ? exit_status_of(error) : options->command->run(options);
}

int main(int argc, char **argv)
{
	char *asking_for_help[] = {"ftr", "help", NULL};
	struct options options;
	struct error *error = options_init(&options, argc > 1 ? argv : asking_for_help);
	int status = error ? exit_status_of(error) : run(&options);

	options_deinit(&options);
	return argc > 1 ? status : EXIT_USAGE;
}
