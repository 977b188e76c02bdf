#include <stdio.h>

#include "cmds/command.h"
#include "cmds/message.h"
#include "utils/kernel/ftrace.h"

int command_list_events(const struct options *options)
{
	string_vector names = {0};
	struct error *error = ftrace_list_tracepoints(&names);

	(void)options;
	vector_for_each(name, &names)
		printf("[kernel event] %s\n", *name);
	string_vector_deinit(&names);
	return exit_status_of(error);
}
