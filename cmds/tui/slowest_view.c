/* The slowest calls of one function. Enter leads to the call in the replay. */
#include <inttypes.h>

#include "cmds/tui/replay_view.h"
#include "utils/base/strings.h"
#include "utils/base/units.h"

struct slowest_pane {
	struct pane pane;
	struct line_format format;
};

static const struct slow_list *list_of(const struct pane *pane)
{
	return &pane->survey->slow.lists.items[pane->name_id];
}

static void init(struct pane *pane)
{
	replay_format_init(&((struct slowest_pane *)pane)->format, pane);
}

static void deinit(struct pane *pane)
{
	line_format_deinit(&((struct slowest_pane *)pane)->format);
}

static uint64_t step(struct pane *pane, uint64_t row, enum direction direction)
{
	return step_in_list(list_of(pane)->calls.count, row, direction);
}

/* As one line, with its arguments and its result. */
static struct call_line whole_call(struct pane *pane, const struct slow_line *call)
{
	struct line_index *lines = pane->survey->lines;
	uint64_t opening = line_index_partner(lines, call->stream, call->number);
	struct call_line line = line_index_get(lines, call->stream, opening);

	line.exit = line_index_get(lines, call->stream, call->number).exit;
	if (line.exit && line.kind != LINE_MARK)
		line.kind = LINE_LEAF;
	return line;
}

static void put_row(struct pane *pane, uint64_t row, struct text *out)
{
	const struct trace *trace = pane->survey->reader.trace;
	const struct slow_line *calls = list_of(pane)->calls.items;
	struct call_line line = whole_call(pane, &calls[row]);

	text_printf(out, "%3" PRIu64 " ", row + 1);
	text_duration(out, calls[row].duration);
	text_puts(out, " " COLOR_CYAN);
	text_bar(out, pane->browser->screen.glyphs,
		 (double)calls[row].duration / (double)MAX(calls->duration, 1), 6);
	text_puts(out, COLOR_RESET " ");
	text_duration(out, line.first->time - MIN(trace->start_time, line.first->time));
	text_printf(out, " %7" PRId32 "  \t", trace->threads.items[line.first->thread].tid);
	line_format_call(&((struct slowest_pane *)pane)->format, &line, out);
}

static void put_header(struct pane *pane, struct text *out)
{
	const struct trace_function *function =
		trace_function_named(pane->survey->reader.trace, pane->name_id);
	uint64_t calls = 0;

	vector_for_each(row, &pane->survey->table.rows)
		if (row->function->name_id == pane->name_id)
			calls += row->values[REPORT_CALLS];
	text_printf(out,
		    "%3s %10s" COLUMN_END " %6s" COLUMN_END " %10s" COLUMN_END
		    " %7s  \tThe slowest %zu of %" PRIu64 "%s call%s",
		    "#", "DURATION", "", "ELAPSED", "TID", list_of(pane)->calls.count, calls,
		    partial_mark(function), plural(calls));
}

static void put_status(struct pane *pane, struct text *out)
{
	const struct slow_line *call = &list_of(pane)->calls.items[pane->place.row];

	text_callers(out, pane->survey, call->stream, call->number, COLS);
}

static uint32_t function(struct pane *pane)
{
	return pane->survey->reader.trace->names.items[pane->name_id];
}

static bool act(struct pane *pane, enum action action)
{
	const struct slow_line *call = &list_of(pane)->calls.items[pane->place.row];

	if (action != DO_ENTER)
		return false;
	replay_view_show_call(browser_open(pane->browser, &replay_view, NO_ID), call->stream,
			      call->number);
	return true;
}

static const struct hint hints[] = {
	{DO_ENTER, "Enter", "show in the replay"},
	{DO_FUNCTION, "g", "callers"},
	{DO_EDIT, "O", "source"},
	{DO_SEARCH, "/", "search"},
	{0},
};

const struct pane_kind slowest_view = {
	.name = "Slowest",
	.size = sizeof(struct slowest_pane),
	.hints = hints,
	.init = init,
	.deinit = deinit,
	.step = step,
	.put_row = put_row,
	.put_header = put_header,
	.put_status = put_status,
	.function = function,
	.act = act,
};
