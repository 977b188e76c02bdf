/* Draws what is around a pane: the tabs, the status line and the footer. */
#include <inttypes.h>

#include "cmds/tui/browser.h"
#include "utils/base/escape.h"

/* The heights from which each of these has a line. */
#define HEIGHT_FOR_FOOTER 3
#define HEIGHT_FOR_TABS 5
#define HEIGHT_FOR_HEADER 6
#define HEIGHT_FOR_STATUS 9
#define WIDTH_FOR_ALL_TABS 70
#define MAX_MESSAGE_LINES 4

static int width_of(struct text *text)
{
	return paint_width(text_string(text), text->length);
}

/* Appends the label to the line, where a click will do the action. */
static void add_button(struct browser *browser, int y, struct text *line, struct text *label,
		       enum action action)
{
	*vector_add(&browser->buttons) =
		(struct button){{y, width_of(line), width_of(label)}, action};
	text_puts(line, text_string(label));
}

static void put_tabs(struct browser *browser, struct text *line)
{
	const struct pane *pane = browser->pane;

	for (int i = 0; i < TAB_COUNT; i++) {
		AUTO_TEXT struct text label = {0};
		bool is_current = tabs[i] == pane->kind;

		if (is_current)
			text_printf(&label, STYLE_REVERSE COLOR_BOLD "[%d %s]" COLOR_RESET, i + 1,
				    tabs[i]->name);
		else if (COLS >= WIDTH_FOR_ALL_TABS)
			text_printf(&label, " " COLOR_CYAN "%d" COLOR_RESET " %s ", i + 1,
				    tabs[i]->name);
		add_button(browser, 0, line, &label, DO_GRAPH + i);
	}
	if (pane->name_id != NO_ID)
		text_printf(line, STYLE_REVERSE COLOR_BOLD "[%s]" COLOR_RESET, pane->kind->name);
}

/* What the figures are of. It is cut from the end, so the least important comes last. */
static void put_context(struct browser *browser, struct text *line)
{
	const struct survey *survey = browser->pane->survey;
	const struct trace *trace = survey->reader.trace;
	AUTO_TEXT struct text label = {0};

	if (browser->has_losses) {
		text_puts(&label, " " COLOR_RED COLOR_BOLD "LOSSES" COLOR_RESET);
		add_button(browser, 0, line, &label, DO_INFO);
	}
	text_puts(line, COLOR_YELLOW);
	if (survey->thread != NO_ID)
		text_printf(line, " tid %" PRId32, trace->threads.items[survey->thread].tid);
	if (*survey->filters)
		text_putc(line, ' ');
	text_escape_string(line, survey->filters);
	text_puts(line, COLOR_RESET);

	const char *program = trace_program_name(trace);
	int gap = COLS - width_of(line) - paint_width(program, strlen(program)) - 1;

	if (gap > 1)
		text_printf(line, "%*s%s", gap, "", program);
}

static void draw_top(struct browser *browser)
{
	AUTO_TEXT struct text line = {0};

	put_tabs(browser, &line);
	put_context(browser, &line);
	paint(&browser->screen, (struct strip){0, 0, COLS}, text_string(&line), (struct brush){0});
}

/* Left out if it would leave less than `reserve` columns. */
static void put_hint(struct browser *browser, struct text *line, const struct hint *hint,
		     int reserve)
{
	AUTO_TEXT struct text label = {0};

	text_printf(&label, " " COLOR_CYAN COLOR_BOLD "%s" COLOR_RESET " %s ", hint->key,
		    hint->meaning);
	if (width_of(line) + width_of(&label) + reserve <= COLS + 1)
		add_button(browser, LINES - 1, line, &label, hint->action);
}

static void draw_footer(struct browser *browser)
{
	static const struct hint back = {DO_BACK, "Esc", "back"};
	static const struct hint help = {DO_HELP, "?", "help"};
	static const struct hint quit = {DO_QUIT, "q", "quit"};
	const int reserve = (int)strlen(" ? help  q quit ");
	AUTO_TEXT struct text line = {0};

	if (browser->history.count)
		put_hint(browser, &line, &back, reserve);
	for (const struct hint *hint = browser->pane->kind->hints; hint->action; hint++)
		put_hint(browser, &line, hint, reserve);
	put_hint(browser, &line, &help, 0);
	put_hint(browser, &line, &quit, 0);
	line.length -= line.length > 0;
	paint(&browser->screen, (struct strip){LINES - 1, 0, COLS}, text_string(&line),
	      (struct brush){0});
}

static void draw_status(struct browser *browser)
{
	struct pane *pane = browser->pane;
	const char *rule = browser->screen.glyphs->rule;
	AUTO_TEXT struct text words = {0};
	AUTO_TEXT struct text line = {0};

	if (pane->kind->put_status && pane->place.row != NO_ROW)
		pane->kind->put_status(pane, &words);
	text_printf(&line, COLOR_GRAY "%s" COLOR_RESET, rule);
	if (words.length)
		text_printf(&line, " %s ", text_string(&words));
	text_puts(&line, COLOR_GRAY);
	for (int width = width_of(&line); width < COLS; width++)
		text_puts(&line, rule);
	paint(&browser->screen, (struct strip){LINES - 2, 0, COLS}, text_string(&line),
	      (struct brush){0});
}

/* It covers the status line, and as many lines above as it needs. */
static void draw_message(struct browser *browser)
{
	const char *rest = text_string(&browser->message);
	int room = MAX(COLS - 2, 1);
	int count = MIN((width_of(&browser->message) + room - 1) / room, MAX_MESSAGE_LINES);
	int end = LINES >= HEIGHT_FOR_STATUS ? LINES - 1 : LINES;

	for (int y = MAX(end - count, 0); y < end; y++) {
		size_t length = y == end - 1 ? strlen(rest) : paint_fit(rest, room);
		AUTO_FREE char *line = xasprintf(COLOR_YELLOW " %.*s", (int)length, rest);

		paint(&browser->screen, (struct strip){y, 0, COLS}, line,
		      (struct brush){.attributes = A_BOLD});
		rest += length;
	}
}

void browser_draw(struct browser *browser)
{
	bool has_header = LINES >= HEIGHT_FOR_HEADER && browser->pane->kind->put_header;
	int top = (LINES >= HEIGHT_FOR_TABS) + has_header;
	int bottom = (LINES >= HEIGHT_FOR_FOOTER) + (LINES >= HEIGHT_FOR_STATUS);

	/* It may show a progress bar, over what is still on the screen. */
	if (browser->pane->kind->update)
		browser->pane->kind->update(browser->pane);
	erase();
	browser->buttons.count = 0;
	browser->header_line = has_header ? top - 1 : -1;
	pane_draw(browser->pane, browser->header_line, (struct area){top, LINES - top - bottom});
	if (LINES >= HEIGHT_FOR_TABS)
		draw_top(browser);
	if (LINES >= HEIGHT_FOR_STATUS)
		draw_status(browser);
	if (LINES >= HEIGHT_FOR_FOOTER)
		draw_footer(browser);
	draw_message(browser);
}
