#include "cmds/command.h"
#include "cmds/format.h"
#include "cmds/message.h"
#include "cmds/pt_views.h"
#include "cmds/system.h"
#include "cmds/view.h"
#include "utils/analysis/summary.h"

static struct error *show_info(struct view *view, void *context)
{
	const struct reader *reader = &view->reader;
	struct text *out = &view->output->text;

	(void)context;
	if (view->options->symbols) {
		summary_of_symbols(reader->trace, out);
	} else if (view->options->task) {
		summary_of_tasks(reader->trace, reader->filter, out);
	} else {
		TRY(reader_find_damage(reader));
		summary_of_trace(reader->trace, out);
	}
	return NULL;
}

int command_info(const struct options *options)
{
	struct error *error = format_require_normal("info", options->format);

	if (!error && options->pt.mappings)
		return pt_info_mappings(options);
	if (error)
		return exit_status_of(error);
	return options->system ? show_system(options)
			       : view_run_on_counts_too(options, show_info, NULL);
}
