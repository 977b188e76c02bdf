/* Answers keys and clicks. The pane gets the first say on each. */
#include <inttypes.h>
#include <limits.h>

#include "cmds/tui/choices.h"
#include "cmds/tui/dialog.h"
#include "cmds/tui/report_view.h"
#include "cmds/tui/source.h"
#include "utils/analysis/functions.h"
#include "utils/base/escape.h"

static void show_text(struct browser *browser, const char *title, string_vector lines)
{
	struct menu menu = {.title = title, .hint = "Esc close", .lines = lines};

	menu_run(&menu, browser);
	string_vector_deinit(&menu.lines);
}

static void show_help(struct browser *browser)
{
	string_vector lines = {0};

	keys_describe(&lines);
	show_text(browser, "Keys", lines);
}

static void add_detail(string_vector *lines, const char *label, const char *value)
{
	const int label_width = 9;
	AUTO_TEXT struct text escaped = {0};

	text_escape_string(&escaped, value);
	for (const char *rest = text_string(&escaped); *rest; label = "") {
		int length = (int)paint_fit(rest, COLS - label_width - 4);

		vector_push(lines, xasprintf(COLOR_CYAN "%-*s" COLOR_RESET "%.*s", label_width,
					     label, length, rest));
		rest += length;
	}
}

static void show_details(struct browser *browser, uint32_t id)
{
	const struct trace *trace = browser->reader->trace;
	const struct trace_function *function = &trace->functions.items[id];
	AUTO_FREE char *address = xasprintf("0x%" PRIx64 ", %" PRIu32 " bytes",
					    function_address(trace, id), function->size);
	AUTO_TEXT struct text source = {0};
	string_vector lines = {0};
	uint32_t line;

	error_destroy(source_find(trace, id, &source, &line));
	if (source.length)
		text_printf(&source, ":%" PRIu32, line);
	add_detail(&lines, "name", function->name);
	if (strcmp(function->name, function->symbol) != 0)
		add_detail(&lines, "symbol", function->symbol);
	if (function->is_culled)
		add_detail(&lines, "figures", "partial: --cull stopped tracing it");
	add_detail(&lines, "module", trace->modules.items[function->module].path);
	add_detail(&lines, "address", address);
	add_detail(&lines, "source", text_string(&source));
	show_text(browser, "Function", lines);
}

static void find_match(struct browser *browser, enum direction direction)
{
	if (!browser->search)
		browser_say(browser, "Nothing has been searched for; / does that");
	else if (!pane_search(browser->pane, browser->search, direction) &&
		 !browser->message.length)
		browser_say(browser, "Not found: %s", browser->search);
}

static void search(struct browser *browser)
{
	AUTO_TEXT struct text line = {0};

	if (!prompt_run(browser, "/", &line))
		return;
	free(browser->search);
	browser->search = line.length ? text_take(&line) : NULL;
	if (browser->search)
		find_match(browser, FORWARD);
}

static void sort(struct browser *browser)
{
	struct pane *pane = browser->pane;

	if (!pane->kind->click_header) {
		browser_say(browser, "This view cannot be sorted");
		return;
	}
	columns_sort_next(pane->kind->columns(pane));
	browser_say(browser, "Sorted by %s", columns_sort_name(pane->kind->columns(pane)));
}

static void turn_tab(struct browser *browser, enum direction direction)
{
	int next = 0;

	for (int i = 0; i < TAB_COUNT; i++)
		if (tabs[i] == browser->pane->kind)
			next = (i + TAB_COUNT + direction) % TAB_COUNT;
	browser_open(browser, tabs[next], NO_ID);
}

static void act_on_function(struct browser *browser, enum action action)
{
	const struct trace *trace = browser->reader->trace;
	uint32_t function = pane_function(browser->pane);

	if (function == NO_ID) {
		if (action == DO_FUNCTION_IN_REPORT)
			browser_open(browser, &report_view, NO_ID);
		else
			browser_say(browser, "Move to a function first");
		return;
	}
	uint32_t name_id = trace->functions.items[function].name_id;

	switch (action) {
	case DO_FUNCTION:
		browser_open(browser, &function_view, name_id);
		break;
	case DO_SLOWEST:
		browser_open(browser, &slowest_view, name_id);
		break;
	case DO_FUNCTION_IN_REPORT:
		report_view_select(browser_open(browser, &report_view, NO_ID), function);
		break;
	case DO_KEEP_FUNCTION:
		filter_function(browser, "-F", function);
		break;
	case DO_DROP_FUNCTION:
		filter_function(browser, "-N", function);
		break;
	case DO_HIDE_FUNCTION:
		filter_function(browser, "-H", function);
		break;
	case DO_DETAILS:
		show_details(browser, function);
		break;
	default:
		browser_complain(browser, source_edit(trace, function));
	}
}

static void act(struct browser *browser, enum action action)
{
	struct pane *pane = browser->pane;

	if (pane->kind->act && pane->place.row != NO_ROW && pane->kind->act(pane, action))
		return;
	switch (action) {
	case DO_GRAPH ... DO_INFO:
		browser_open(browser, tabs[action - DO_GRAPH], NO_ID);
		break;
	case DO_NEXT_VIEW:
	case DO_PREVIOUS_VIEW:
		turn_tab(browser, action == DO_NEXT_VIEW ? FORWARD : BACKWARD);
		break;
	case DO_BACK:
		if (!browser_back(browser))
			browser_say(browser, "This is where you began; q quits");
		break;
	case DO_FUNCTION ... DO_EDIT:
		act_on_function(browser, action);
		break;
	case DO_SEARCH:
		search(browser);
		break;
	case DO_NEXT_MATCH:
	case DO_PREVIOUS_MATCH:
		find_match(browser, action == DO_NEXT_MATCH ? FORWARD : BACKWARD);
		break;
	case DO_SORT:
		sort(browser);
		break;
	case DO_FIELDS:
		choose_fields(browser);
		break;
	case DO_THREAD:
		choose_thread(browser);
		break;
	case DO_FILTERS:
		choose_filters(browser);
		break;
	case DO_REDRAW:
		clearok(curscr, true);
		break;
	case DO_HELP:
		show_help(browser);
		break;
	default:
		pane_move(pane, action);
	}
}

/* A click selects a row. On a fold mark, or on the row that is selected, it is Enter. */
static enum action click(struct browser *browser, int y, int x)
{
	const struct glyphs *glyphs = browser->screen.glyphs;
	struct pane *pane = browser->pane;
	uint64_t row = pane_row_at(pane, y, x);
	bool was_selected = row == pane->place.row;

	vector_for_each(button, &browser->buttons)
		if (y == button->strip.y && x >= button->strip.x &&
		    x < button->strip.x + button->strip.width)
			return button->action;
	if (y == browser->header_line && pane->kind->click_header)
		pane->kind->click_header(pane, x - GUTTER < pane->split.figures
						       ? x - GUTTER + pane->split.skip
						       : INT_MAX);
	if (row == NO_ROW)
		return DO_NOTHING;
	pane_go_to(pane, row);
	if (was_selected || paint_shows(y, x, glyphs->folded) ||
	    paint_shows(y, x, glyphs->unfolded))
		return DO_ENTER;
	return DO_NOTHING;
}

static enum action next_action(struct browser *browser)
{
	struct key key = screen_key(&browser->screen);

	if (key.code != KEY_RESIZE)
		browser->message.length = 0;
	if (key.code == KEY_CLICK)
		return click(browser, key.y, key.x);
	if (key.code == KEY_WHEEL_UP || key.code == KEY_WHEEL_DOWN)
		pane_wheel(browser->pane, key.code == KEY_WHEEL_UP ? BACKWARD : FORWARD);
	return action_of_key(key.code);
}

void browser_run(struct browser *browser)
{
	for (enum action action = DO_NOTHING; action != DO_QUIT; action = next_action(browser)) {
		act(browser, action);
		browser_draw(browser);
		refresh();
	}
}
