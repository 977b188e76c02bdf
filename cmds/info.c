#include "cmds/command.h"
#include "cmds/format.h"
#include "cmds/message.h"
#include "cmds/pt_views.h"
#include "cmds/system.h"
#include "cmds/view.h"
#include "utils/analysis/summary.h"
#include "utils/trace/plain_run.h"

static bool ignore_batch(void *context, const struct batch *batch)
{
	(void)context;
	(void)batch;
	return true;
}

static inline void ignore_event(void *context, const struct event *event)
{
	(void)context;
	(void)event;
}

static size_t ignore_run(void *context, uint32_t stream, struct decoder *decoder, size_t most)
{
	(void)stream;
	return plain_run(decoder, most, ignore_event, context);
}

static struct error *show_summary(const struct view *view)
{
	struct reader unfiltered = view->reader;
	void *no_contexts[READER_MAX_PARTS] = {0};

	/* Damage inside a chunk is found only by reading it. */
	unfiltered.filter = NULL;
	unfiltered.compensates = false;
	unfiltered.shortcut = ignore_run;
	TRY(reader_in_parts(&unfiltered, ignore_batch, no_contexts,
			    reader_part_count(&unfiltered)));
	summary_of_trace(unfiltered.trace, &view->output->text);
	return NULL;
}

static struct error *show_info(struct view *view, void *context)
{
	const struct reader *reader = &view->reader;
	struct text *out = &view->output->text;

	(void)context;
	if (view->options->symbols)
		summary_of_symbols(reader->trace, out);
	else if (view->options->task)
		summary_of_tasks(reader->trace, reader->filter, out);
	else
		return show_summary(view);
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
