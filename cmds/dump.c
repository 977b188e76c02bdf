#include "cmds/command.h"
#include "cmds/message.h"
#include "cmds/pt_views.h"
#include "cmds/view.h"
#include "utils/export/export.h"

struct format {
	const char *name;
	export_fn *export; /* NULL for those that read a PT trace's packets */
};

static const struct format formats[] = {
	{"raw", export_raw},
	{"normal", export_raw},
	{"chrome", export_chrome},
	{"flame-graph", export_folded},
	{"graphviz", export_graphviz},
	{"mermaid", export_mermaid},
	{"svg", export_svg},
	{"insn", NULL},
	{"branches", NULL},
	{"packets", NULL},
	{"perf-data", NULL},
};

static struct error *show_dump(struct view *view, void *context)
{
	const struct format *format = context;
	struct export_request request = {
		.reader = &view->reader,
		.output = view->output,
		.sample_time = view->options->sample_time,
		.by_instructions = view->options->pt.by_instructions,
		.with_values = !view->options->no_args,
		.with_value_names = view->options->arg_names,
	};

	return format->export(&request);
}

static int run_format(const struct options *options, struct format *format)
{
	if (format->export == export_graphviz || format->export == export_mermaid)
		return view_run_on_counts_too(options, show_dump, format);
	return format->export ? view_run(options, show_dump, format) : pt_dump(options);
}

static struct error *unknown_format(const char *name)
{
	AUTO_TEXT struct text known = {0};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		text_printf(&known, "%s%s", i ? ", " : "", formats[i].name);
	return error_create(ERROR_USAGE,
			    "dump has no format '%s'; use one of %s, or `ftr html` for a page",
			    name, text_string(&known));
}

int command_dump(const struct options *options)
{
	const char *name = options->format ?: "raw";

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		struct format format = formats[i];

		if (strcmp(format.name, name) == 0)
			return run_format(options, &format);
	}
	return exit_status_of(unknown_format(name));
}
