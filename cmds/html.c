#include <stdlib.h>
#include <unistd.h>

#include "cmds/command.h"
#include "cmds/message.h"
#include "cmds/view.h"
#include "utils/export/export.h"

#define DEFAULT_PAGE "ftr.html"

static struct error *show_page(struct view *view, void *context)
{
	struct export_request request = {.reader = &view->reader, .output = view->output};

	(void)context;
	return export_html(&request);
}

int command_html(const struct options *options)
{
	if (options->format && strcmp(options->format, "html") != 0)
		return exit_status_of(error_create(
			ERROR_USAGE, "html writes only its page; use 'ftr dump' for '%s'",
			options->format));
	if (options->output || !isatty(STDOUT_FILENO))
		return view_run(options, show_page, NULL);

	struct options to_file = *options;

	to_file.output = DEFAULT_PAGE;
	int status = view_run(&to_file, show_page, NULL);

	if (status == EXIT_SUCCESS)
		say("wrote " DEFAULT_PAGE "; open it in a browser");
	return status;
}
