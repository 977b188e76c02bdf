#include "cmds/command.h"
#include "cmds/format.h"
#include "cmds/message.h"
#include "cmds/pt/request.h"
#include "cmds/pt_views.h"
#include "utils/pt/views/annotation.h"
#include "utils/pt/views/listing.h"
#include "utils/pt/views/perf_export.h"

static struct error *show_listing(struct view *view, void *context)
{
	const struct options *options = view->options;
	AUTO_FREE char *user = xasprintf("dump --%s", options->format);
	struct pt_request request = pt_request_of(view, user);
	struct listing_options listing = {LISTING_PACKETS, options->fields, options->pt.skip};

	(void)context;
	if (!strcmp(options->format, "insn"))
		listing.kind = LISTING_INSTRUCTIONS;
	if (!strcmp(options->format, "branches"))
		listing.kind = LISTING_BRANCHES;
	return listing_print(&request, &listing, view->output);
}

static struct error *write_perf_data(struct view *view, void *context)
{
	struct pt_request request = pt_request_of(view, "dump --format=perf-data");

	(void)context;
	return perf_export(&request, view->output);
}

int pt_dump(const struct options *options)
{
	if (strcmp(options->format, "perf-data") != 0)
		return view_run(options, show_listing, NULL);
	if (!options->output && isatty(STDOUT_FILENO))
		return exit_status_of(error_create(ERROR_USAGE,
						   "a perf.data is not text; write it to "
						   "a file with -o perf.data"));
	return view_run(options, write_perf_data, NULL);
}

static struct error *show_mappings(struct view *view, void *context)
{
	struct pt_request request = pt_request_of(view, "info --mappings");

	(void)context;
	return mappings_print(&request, view->output);
}

int pt_info_mappings(const struct options *options)
{
	return view_run(options, show_mappings, NULL);
}

static struct error *show_annotation(struct view *view, void *context)
{
	struct pt_request request = pt_request_of(view, "annotate");

	(void)context;
	return annotation_print(&request, view->options->operands[0], view->output);
}

int command_annotate(const struct options *options)
{
	struct error *error = format_require_normal("annotate", options->format);

	if (!error && !options->operand_count)
		error = error_create(ERROR_USAGE,
				     "no function is named; write 'ftr annotate FUNC'");
	return error ? exit_status_of(error) : view_run(options, show_annotation, NULL);
}
