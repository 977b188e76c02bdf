#include "cmds/command.h"
#include "cmds/format.h"
#include "cmds/message.h"
#include "cmds/report/report.h"
#include "cmds/terminal.h"
#include "cmds/tui/browser.h"
#include "cmds/tui/filter_line.h"
#include "utils/analysis/functions.h"
#include "utils/analysis/graph_fields.h"
#include "utils/analysis/line_format.h"

#define WIDTH_FOR_MORE_FIELDS 120

static bool opens_report(const struct options *options)
{
	return options->with_report || options->report.avg_total || options->report.avg_self;
}

/* -f is for the view that opens, or else for the first that has those fields. */
static struct error *parse_fields(struct browser *browser)
{
	bool is_report = opens_report(browser->options);
	struct columns *views[] = {is_report ? &browser->report_columns : &browser->graph_columns,
				   is_report ? &browser->graph_columns : &browser->report_columns,
				   &browser->replay_columns};
	struct error *error = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(views); i++) {
		uint32_t chosen;
		struct error *failure = fields_parse(views[i]->set, browser->options->fields,
						     views[i]->chosen, &chosen);

		if (!failure) {
			views[i]->chosen = chosen;
			error_destroy(error);
			return NULL;
		}
		error = error_first(error, failure);
	}
	return error;
}

/* The report knows every key. The graph takes those that it knows too. */
static struct error *parse_sort(struct browser *browser)
{
	const struct options *options = browser->options;
	struct sort_keys keys;
	struct error *error = sort_keys_parse(&graph_fields, options->sort ?: "", "", &keys);

	if (!error && keys.count)
		browser->graph_columns.keys = keys;
	error_destroy(error);
	TRY(report_parse_sort(options, &report_fields, &keys));
	if (keys.count)
		browser->report_columns.keys = keys;
	return NULL;
}

static struct error *parse_columns(struct browser *browser)
{
	browser->graph_columns = (struct columns){
		.set = &graph_fields, .chosen = FIELD_BIT(GRAPH_TOTAL) | FIELD_BIT(GRAPH_CALLS)};
	browser->report_columns = (struct columns){
		.set = &report_fields, .chosen = report_function_fields(browser->options)};
	browser->replay_columns =
		(struct columns){.set = &replay_fields, .chosen = FIELD_BIT(REPLAY_DURATION)};
	columns_sort_by(&browser->graph_columns, GRAPH_TOTAL);
	columns_sort_by(&browser->report_columns, REPORT_TOTAL);
	TRY(parse_fields(browser));
	return parse_sort(browser);
}

static struct error *check_terminal(void)
{
	if (isatty(STDIN_FILENO) && is_capable_terminal(STDOUT_FILENO))
		return NULL;
	return error_create(ERROR_USAGE, "tui needs a terminal%s; use 'ftr graph' or 'ftr report'",
			    isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) ? " that is not dumb"
									  : "");
}

static struct error *check_request(struct browser *browser)
{
	const struct options *options = browser->options;

	if (options->output)
		return error_create(ERROR_USAGE,
				    "tui writes no file; use -o with 'ftr graph' or 'ftr report'");
	TRY(format_require_normal("tui", options->format));
	TRY(parse_columns(browser));
	return check_terminal();
}

/* They are accepted, as everywhere, but nobody should think that they took effect. */
static void mention_unused_options(struct browser *browser)
{
	const struct options *options = browser->options;

	if (options->report.diff || options->report.histogram)
		browser_say(browser, "%s has no effect here; 'ftr report' has it",
			    options->report.diff ? "--diff" : "--histogram");
	else if (options->replay.follow || options->replay.flat || options->replay.fold)
		browser_say(
			browser,
			"--follow, --flat and --fold have no effect here; 'ftr replay' has them");
}

static struct error *browse(struct browser *browser, uint32_t name_id)
{
	const struct options *options = browser->options;
	AUTO_TEXT struct text filters = {0};

	if (COLS >= WIDTH_FOR_MORE_FIELDS && !options->fields) {
		browser->graph_columns.chosen |= FIELD_BIT(GRAPH_SELF);
		browser->replay_columns.chosen |= FIELD_BIT(REPLAY_ELAPSED);
	}
	mention_unused_options(browser);
	filter_line_from_options(&filters, options);
	TRY(browser_read(browser, text_string(&filters), NO_ID,
			 opens_report(options) ? &report_view : &graph_view));
	if (name_id != NO_ID)
		browser_open(browser, &function_view, name_id);
	if (options->task)
		*vector_add(&browser->screen.typed_ahead) = (struct key){.code = 't'};
	browser_run(browser);
	return NULL;
}

static struct error *show(struct view *view, void *context)
{
	const struct options *options = view->options;
	const char *name = options->operand_count ? options->operands[0] : options->callers;
	struct browser *browser = context;
	struct columns *report = &browser->report_columns;
	uint32_t name_id = NO_ID;

	if (name)
		TRY(function_find(view->reader.trace, name, &name_id));
	report->chosen = report_narrow_all(report->chosen, view->reader.trace);
	TRY(report_require_fields(report->chosen | report->keys.fields, view->reader.trace));
	browser->reader = &view->reader;
	TRY(screen_open(&browser->screen, view->output->color));

	struct error *error = browse(browser, name_id);

	screen_close(&browser->screen);
	browser_deinit(browser);
	return error;
}

int command_tui(const struct options *options)
{
	struct browser browser = {.options = options};
	struct error *error = check_request(&browser);

	return error ? exit_status_of(error) : view_run(options, show, &browser);
}
