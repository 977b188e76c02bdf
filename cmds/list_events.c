#include "cmds/command.h"
#include "cmds/destination.h"
#include "cmds/message.h"
#include "utils/kernel/ftrace.h"

static struct error *show_names(const struct options *options, const string_vector *names)
{
	struct destination destination;

	TRY(destination_init(&destination, options));
	vector_for_each(name, names)
		text_printf(&destination.output.text, "[kernel event] %s\n", *name);
	return destination_finish(&destination, NULL);
}

int command_list_events(const struct options *options)
{
	string_vector names = {0};
	struct error *error = ftrace_list_tracepoints(&names) ?: show_names(options, &names);

	string_vector_deinit(&names);
	return exit_status_of(error);
}
