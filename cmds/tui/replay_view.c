/* The calls of one stream in order. A row is a line's number, and the place's scope is the stream.
 */
#include "cmds/tui/replay_view.h"

#include <inttypes.h>

#include "cmds/line_style.h"
#include "cmds/tui/replay_pane.h"
#include "utils/analysis/event_words.h"
#include "utils/base/strings.h"

#define INDENT 2
#define MAX_CALLERS 8

void replay_format_init(struct line_format *format, const struct pane *pane)
{
	const struct view view = {.options = pane->browser->options,
				  .output = &(struct output){.color = true}};

	line_format_init(format, &pane->survey->reader, line_style_of(&view, 0));
}

void text_callers(struct text *out, const struct survey *survey, uint32_t stream, uint64_t line,
		  int width)
{
	const struct trace_function *functions = survey->reader.trace->functions.items;
	const char *names[MAX_CALLERS];
	size_t count = 0;

	while (count < MAX_CALLERS && width > 0 &&
	       (line = line_index_parent(survey->lines, stream, line)) != NO_LINE) {
		const struct event *entry = line_index_get(survey->lines, stream, line).first;

		if (entry->kind != EVENT_ENTRY)
			break;
		names[count] = functions[entry->function].name;
		width -= paint_width(names[count], strlen(names[count])) + (int)strlen(" < ");
		count++;
	}
	for (size_t i = 0; i < count; i++)
		text_printf(out, "%s%s", i ? " < " : "in ", names[i]);
}

static void init(struct pane *pane)
{
	struct replay_pane *view = (struct replay_pane *)pane;

	replay_format_init(&view->format, pane);
	vector_extend_to(&view->folds, pane->survey->reader.trace->streams.count);
	pane->place.scope = replay_next_stream(pane, NO_ID, FORWARD);
}

static void deinit(struct pane *pane)
{
	struct replay_pane *view = (struct replay_pane *)pane;

	line_format_deinit(&view->format);
	vector_for_each(folds, &view->folds)
		folds_deinit(folds);
	vector_deinit(&view->folds);
}

static void update(struct pane *pane)
{
	((struct replay_pane *)pane)->format.style.fields = pane->browser->replay_columns.chosen;
	/* Going back may lead to a line that has been folded away since. */
	if (pane->place.scope != NO_ID && pane->place.row != NO_ROW)
		replay_reveal(pane, pane->place.row);
}

static void go_to_time(struct pane *pane, uint32_t stream, uint64_t time)
{
	pane->place.scope = stream;
	pane->shown.count = 0;
	pane_go_to(pane, line_index_at_time(pane->survey->lines, stream, time));
}

static void follow(struct pane *pane, struct pane *other)
{
	uint32_t stream = other->place.scope;

	go_to_time(pane, line_index_count(pane->survey->lines, stream) ? stream : pane->place.scope,
		   replay_line(other, other->place.row).first->time);
}

void replay_view_show_stream(struct pane *pane, uint32_t stream)
{
	if (stream == pane->place.scope)
		return;
	browser_remember(pane->browser);
	go_to_time(pane, stream, replay_line(pane, pane->place.row).first->time);
}

void replay_view_show_call(struct pane *pane, uint32_t stream, uint64_t line)
{
	pane->place.scope = stream;
	pane->shown.count = 0;
	pane_go_to(pane, replay_opening(pane, line));
}

static uint64_t step(struct pane *pane, uint64_t row, enum direction direction)
{
	if (pane->place.scope == NO_ID)
		return NO_ROW;
	if (direction == FORWARD && row != NO_ROW && replay_is_folded(pane, row))
		row = replay_partner(pane, row);
	row = step_in_list(line_index_count(pane->survey->lines, pane->place.scope), row,
			   direction);
	if (direction == FORWARD || row == NO_ROW || !replay_has_folds(pane))
		return row;
	uint64_t opening = replay_opening(pane, row);

	return replay_is_folded(pane, opening) ? opening : row;
}

static uint32_t depth(struct pane *pane, uint64_t row)
{
	return replay_line(pane, row).first->depth;
}

static int level_width(void)
{
	return INDENT;
}

/* The line that opens a call has its duration too, which a printed replay cannot know there. */
static void put_fields(struct pane *pane, uint64_t row, struct call_line line, struct text *out)
{
	struct line_format *format = &((struct replay_pane *)pane)->format;
	uint64_t delta = NO_VALUE;

	if (line.kind == LINE_OPEN && format->style.fields & FIELD_BIT(REPLAY_DURATION))
		line.exit = replay_line(pane, replay_partner(pane, row)).exit;
	if (row && format->style.fields & FIELD_BIT(REPLAY_DELTA))
		delta = line.first->time - replay_line(pane, row - 1).first->time;
	line_format_fields(format, &line, delta, out);
	text_putc(out, '\t');
}

static void put_folded(struct pane *pane, uint64_t row, struct call_line line, struct text *out)
{
	const struct line_format *format = &((struct replay_pane *)pane)->format;
	uint64_t end = replay_partner(pane, row);

	line.exit = replay_line(pane, end).exit;
	if (line.exit)
		line.kind = LINE_LEAF;
	line_format_call(format, &line, out);
	text_putc(out, ' ');
	line_format_comment(format, out, "%" PRIu64 " line%s", end - row - 1,
			    plural(end - row - 1));
}

static void put_row(struct pane *pane, uint64_t row, struct text *out)
{
	const struct glyphs *glyphs = pane->browser->screen.glyphs;
	struct call_line line = replay_line(pane, row);
	struct event first = *line.first;
	bool is_folded = replay_is_folded(pane, row);

	/* A forked child did not make these calls, but it runs inside them. */
	if (first.flags & EVENT_INHERITED)
		first.flags |= EVENT_EARLIER;
	line.first = &first;
	put_fields(pane, row, line, out);
	text_repeat(out, ' ', (size_t)pane_put_depth(pane, first.depth, out) * INDENT);
	if (line.kind != LINE_OPEN)
		text_puts(out, "  ");
	else if (is_folded)
		text_printf(out, "%s ", glyphs->folded);
	else
		text_printf(out, COLOR_GRAY "%s" COLOR_RESET " ", glyphs->unfolded);
	if (is_folded)
		put_folded(pane, row, line, out);
	else
		line_format_call(&((struct replay_pane *)pane)->format, &line, out);
}

/* One at a time, out of headers that read `#TITLE   FUNCTION`, to mark where each ends. */
static void put_titles(struct line_format format, struct text *out)
{
	fields_for_each(i, format.style.fields) {
		size_t start = out->length;

		format.style.fields = FIELD_BIT(i);
		line_format_header(&format, out);
		out->length = strstr(text_string(out), "   FUNCTION") - out->data;
		out->data[start] = ' ';
		text_puts(out, COLUMN_END);
	}
	text_puts(out, out->length ? "   " : "");
}

static void put_header(struct pane *pane, struct text *out)
{
	const struct trace *trace = pane->survey->reader.trace;
	uint32_t stream = pane->place.scope;

	if (stream == NO_ID)
		return;
	put_titles(((struct replay_pane *)pane)->format, out);
	text_puts(out, "\tCalls of ");
	text_stream_name(out, trace, stream);
	if (replay_next_stream(pane, stream, FORWARD) != stream)
		text_puts(out, COLOR_RESET COLOR_GRAY "  t or ] for another");
}

static void put_status(struct pane *pane, struct text *out)
{
	uint32_t stream = pane->place.scope;

	text_printf(out, "line %" PRIu64 " of %" PRIu64 " ", pane->place.row + 1,
		    line_index_count(pane->survey->lines, stream));

	size_t bare = out->length;

	text_callers(out, pane->survey, stream, pane->place.row, COLS - (int)out->length);
	out->length -= out->length == bare;
}

static uint32_t function(struct pane *pane)
{
	struct call_line line = replay_line(pane, pane->place.row);

	return line.kind == LINE_MARK ? NO_ID : line.first->function;
}

static struct columns *columns(struct pane *pane)
{
	return &pane->browser->replay_columns;
}

static const struct hint hints[] = {
	{DO_ENTER, "Enter", "fold"},
	{DO_SLOWEST_CHILD, "l", "slowest child"},
	{DO_SEARCH, "/", "search"},
	{DO_THREAD, "t", "thread"},
	{DO_PARENT, "u", "up"},
	{DO_FILTERS, "F", "filter"},
	{DO_FOLD_CHILDREN, "c", "collapse"},
	{DO_FUNCTION, "g", "callers"},
	{DO_FIELDS, "f", "fields"},
	{0},
};

const struct pane_kind replay_view = {
	.name = "Replay",
	.size = sizeof(struct replay_pane),
	.hints = hints,
	.init = init,
	.deinit = deinit,
	.update = update,
	.follow = follow,
	.step = step,
	.put_row = put_row,
	.put_header = put_header,
	.put_status = put_status,
	.depth = depth,
	.level_width = level_width,
	.function = function,
	.act = replay_act,
	.search = replay_search,
	.columns = columns,
};
