#include "cmds/tui/choices.h"

#include <inttypes.h>

#include "cmds/tui/dialog.h"
#include "cmds/tui/filter_line.h"
#include "cmds/tui/replay_view.h"
#include "utils/analysis/event_words.h"
#include "utils/analysis/task_tree.h"
#include "utils/base/units.h"

#define MAX_TASK_INDENT 8

static void list_fields(const struct columns *columns, string_vector *lines)
{
	string_vector_deinit(lines);
	for (unsigned int i = 0; i < columns->set->count; i++)
		vector_push(lines, xasprintf("[%c] %s", columns->chosen & FIELD_BIT(i) ? 'x' : ' ',
					     columns->set->fields[i].name));
}

void choose_fields(struct browser *browser)
{
	struct pane *pane = browser->pane;
	struct menu menu = {
		.title = "Fields", .hint = "Space choose  Enter close", .has_cursor = true};

	if (!pane->kind->columns) {
		browser_say(browser, "This view has no fields to choose");
		return;
	}
	struct columns *columns = pane->kind->columns(pane);

	list_fields(columns, &menu.lines);
	while (menu_run(&menu, browser) == ' ') {
		columns->chosen ^= FIELD_BIT(menu.cursor);
		list_fields(columns, &menu.lines);
	}
	string_vector_deinit(&menu.lines);
}

static char *describe_task(const struct browser *browser, const struct task_node *node)
{
	const struct trace_thread *thread = &browser->reader->trace->threads.items[node->thread];
	const struct task_sums *sums = &browser->tasks.items[node->thread];
	struct text line = {0};

	text_printf(&line, "%7" PRId32 " ", thread->tid);
	if (browser->tasks.count > 1) {
		text_duration(&line, sums->total);
		text_printf(&line, " %10" PRIu64 " calls", sums->calls);
	}
	text_printf(&line, "  %*s%s", 2 * (int)MIN(node->depth, MAX_TASK_INDENT), "", thread->name);
	return text_take(&line);
}

static void choose_among_tasks(struct browser *browser)
{
	const struct survey *survey = browser->pane->survey;
	struct menu menu = {
		.title = "Threads", .hint = "Enter choose  Esc close", .has_cursor = true};
	task_tree tasks = {0};

	task_tree_build(survey->reader.trace, NULL, &tasks);
	vector_push(&menu.lines, xstrdup("All threads"));
	vector_for_each(node, &tasks) {
		if (node->thread == survey->thread)
			menu.cursor = menu.lines.count;
		vector_push(&menu.lines, describe_task(browser, node));
	}
	if (menu_run(&menu, browser) != KEY_ESCAPE) {
		uint32_t thread = menu.cursor ? tasks.items[menu.cursor - 1].thread : NO_ID;

		browser_draw(browser);
		if (thread != survey->thread)
			browser_complain(browser,
					 browser_read(browser, survey->filters, thread, NULL));
	}
	string_vector_deinit(&menu.lines);
	vector_deinit(&tasks);
}

static void choose_among_streams(struct browser *browser)
{
	struct pane *pane = browser->pane;
	const struct trace *trace = pane->survey->reader.trace;
	struct menu menu = {
		.title = "Thread to replay", .hint = "Enter choose  Esc close", .has_cursor = true};
	VECTOR(uint32_t) streams = {0};

	for (uint32_t stream = 0; stream < trace->streams.count; stream++) {
		uint64_t count = line_index_count(pane->survey->lines, stream);
		struct text line = {0};

		if (!count)
			continue;
		if (stream == pane->place.scope)
			menu.cursor = menu.lines.count;
		text_printf(&line, "%10" PRIu64 " lines  ", count);
		text_stream_name(&line, trace, stream);
		vector_push(&menu.lines, text_take(&line));
		vector_push(&streams, stream);
	}
	if (streams.count && menu_run(&menu, browser) != KEY_ESCAPE)
		replay_view_show_stream(pane, streams.items[menu.cursor]);
	string_vector_deinit(&menu.lines);
	vector_deinit(&streams);
}

/* The replay shows one thread anyway, so there it is enough to turn to another. */
void choose_thread(struct browser *browser)
{
	const struct pane *pane = browser->pane;

	if (pane->kind == &replay_view && pane->survey->thread == NO_ID &&
	    pane->place.row != NO_ROW)
		choose_among_streams(browser);
	else
		choose_among_tasks(browser);
}

static struct error *apply_filters(struct browser *browser, struct text *line)
{
	const struct survey *survey = browser->pane->survey;

	while (line->length && line->data[line->length - 1] == ' ')
		line->length--;
	if (strcmp(text_string(line), survey->filters) == 0)
		return NULL;
	return browser_read(browser, text_string(line), survey->thread, NULL);
}

/* A mistake is told, and the line stays there to be mended. */
void choose_filters(struct browser *browser)
{
	AUTO_TEXT struct text line = {0};
	bool is_mistaken = true;

	text_puts(&line, browser->pane->survey->filters);
	if (line.length)
		text_putc(&line, ' ');
	browser_say(browser,
		    "As on the command line: -F FUNC  -N FUNC  -t 1ms  -D 3.  Ctrl-U clears.");
	while (is_mistaken && prompt_run(browser, "Filters: ", &line)) {
		struct error *error = apply_filters(browser, &line);

		is_mistaken = error && error->code != ERROR_CANCELLED;
		browser_complain(browser, error);
	}
}

void filter_function(struct browser *browser, const char *option, uint32_t function)
{
	AUTO_TEXT struct text line = {0};

	text_puts(&line, browser->pane->survey->filters);
	filter_line_add_function(&line, option,
				 browser->reader->trace->functions.items[function].name);
	browser_complain(browser, apply_filters(browser, &line));
}
