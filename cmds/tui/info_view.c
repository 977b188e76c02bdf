/* The warnings, and what `ftr info` prints. */
#include "cmds/tui/browser.h"
#include "utils/analysis/summary.h"
#include "utils/base/escape.h"
#include "utils/base/strings.h"

struct info_pane {
	struct pane pane;
	string_vector lines;
	int width; /* for which they were broken */
};

static void put_warnings(const string_vector *sentences, struct text *out)
{
	vector_for_each(sentence, sentences) {
		text_puts(out, "warning: ");
		text_escape_string(out, *sentence);
		text_puts(out, "\n\n");
	}
}

static void put_all(const struct survey *survey, struct text *out)
{
	string_vector caveats = {0};

	trace_describe_caveats(survey->reader.trace, &caveats);
	put_warnings(&caveats, out);
	put_warnings(&survey->warnings, out);
	string_vector_deinit(&caveats);
	if (*survey->filters) {
		text_puts(out, "filters: ");
		text_escape_string(out, survey->filters);
		text_puts(out, "\n\n");
	}
	summary_of_trace(survey->reader.trace, out);
	text_putc(out, '\n');
	summary_of_tasks(survey->reader.trace, survey->reader.filter, out);
}

static void add_wrapped(struct info_pane *view, const char *line, const char *style)
{
	const char *indent = "";

	do {
		int length = (int)paint_fit(line, view->width - GUTTER - (int)strlen(indent));

		vector_push(&view->lines, xasprintf("%s%s%.*s", style, indent, length, line));
		line += length;
		indent = "    ";
	} while (*line);
}

/* Without the `#` that makes the printed lines comments. Underlined headings turn bold. */
static void add_line(struct info_pane *view, const char *line, const char *next)
{
	bool is_heading = next && starts_with(next, "# ==");

	if (starts_with(line, "# =="))
		return;
	if (*line == '#')
		line += line[1] == ' ' && line[2] != ' ' ? 2 : 1;
	if (starts_with(line, "warning: "))
		add_wrapped(view, line, COLOR_YELLOW);
	else
		add_wrapped(view, line, is_heading ? COLOR_BOLD : "");
}

static void update(struct pane *pane)
{
	struct info_pane *view = (struct info_pane *)pane;
	AUTO_TEXT struct text all = {0};

	if (view->width != COLS) {
		view->width = COLS;
		string_vector_deinit(&view->lines);
		put_all(pane->survey, &all);
		for (char *rest = (char *)text_string(&all); rest && *rest;) {
			const char *line = strsep(&rest, "\n");

			add_line(view, line, rest);
		}
	}
	if (pane->place.row != NO_ROW)
		pane->place.row = MIN(pane->place.row, view->lines.count - 1);
}

static void deinit(struct pane *pane)
{
	string_vector_deinit(&((struct info_pane *)pane)->lines);
}

static uint64_t step(struct pane *pane, uint64_t row, enum direction direction)
{
	return step_in_list(((struct info_pane *)pane)->lines.count, row, direction);
}

static void put_row(struct pane *pane, uint64_t row, struct text *out)
{
	text_puts(out, ((struct info_pane *)pane)->lines.items[row]);
}

static const struct hint hints[] = {
	{DO_PAGE_DOWN, "PgDn", "more"},
	{DO_SEARCH, "/", "search"},
	{DO_THREAD, "t", "thread"},
	{DO_FILTERS, "F", "filter"},
	{0},
};

const struct pane_kind info_view = {
	.name = "Info",
	.size = sizeof(struct info_pane),
	.hints = hints,
	.deinit = deinit,
	.update = update,
	.step = step,
	.put_row = put_row,
};
