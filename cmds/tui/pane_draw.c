/* Draws a pane's rows around its cursor. */
#include <inttypes.h>

#include "cmds/tui/browser.h"

#define MIN_NAME_WIDTH 16
#define MIN_LEVELS 4
#define ROOM_FOR_NAME 28 /* indentation gives way before it leaves less */

static void collect(struct pane *pane, uint64_t row, enum direction direction, size_t limit)
{
	while (pane->shown.count < limit &&
	       (row = pane->kind->step(pane, row, direction)) != NO_ROW)
		vector_push(&pane->shown, row);
}

static void reverse_shown(struct pane *pane)
{
	uint64_t *rows = pane->shown.items;

	for (size_t low = 0, high = pane->shown.count - 1; low < high; low++, high--) {
		uint64_t moved = rows[low];

		rows[low] = rows[high];
		rows[high] = moved;
	}
}

/* The cursor stays on its line, unless that would leave the area partly empty. */
static void choose_rows(struct pane *pane)
{
	int line = MAX(MIN(pane->place.line, pane->area.height - 1), 0);

	vector_push(&pane->shown, pane->place.row);
	collect(pane, pane->place.row, FORWARD, pane->area.height - line);

	size_t from_cursor = pane->shown.count;

	reverse_shown(pane);
	collect(pane, pane->place.row, BACKWARD, pane->area.height);
	reverse_shown(pane);
	pane->place.line = (int)(pane->shown.count - from_cursor);
	collect(pane, *vector_last(&pane->shown), FORWARD, pane->area.height);
}

/* Deep rows lose the indentation that they have in common, and more if the cursor's needs it. */
static void choose_levels(struct pane *pane, int width)
{
	uint32_t room = MAX(MIN(width - ROOM_FOR_NAME, width * 2 / 5) / pane->kind->level_width(),
			    MIN_LEVELS);
	uint32_t cursor = pane->kind->depth(pane, pane->place.row);
	uint32_t least = cursor;
	uint32_t most = cursor;

	vector_for_each(row, &pane->shown) {
		uint32_t depth = pane->kind->depth(pane, *row);

		least = MIN(least, depth);
		most = MAX(most, depth);
	}
	pane->first_level = MAX(MIN(least, most - MIN(most, room)), cursor - MIN(cursor, room));
	pane->last_level = pane->first_level + room;
}

uint32_t pane_put_depth(const struct pane *pane, uint32_t depth, struct text *out)
{
	if (depth >= pane->first_level && depth <= pane->last_level)
		return depth - pane->first_level;
	if (depth > pane->last_level)
		text_repeat(out, ' ',
			    (size_t)(pane->last_level - pane->first_level) *
				    pane->kind->level_width());
	text_printf(out, COLOR_GRAY "[%" PRIu32 "]" COLOR_RESET, depth);
	return 0;
}

/* The figures that fit, in whole columns if the header marks them. */
static struct split split_for(const char *header, int scroll)
{
	const char *tab = strchr(header, '\t');
	int wanted = tab ? paint_width(header, tab - header) : 0;
	int room = COLS - GUTTER;
	int limit = MAX(room - MAX(room / 3, MIN_NAME_WIDTH), room * 3 / 5) - 1;
	struct split split = {.is_cut = true};

	if (!wanted || wanted + MIN_NAME_WIDTH <= room || wanted <= limit)
		return (struct split){.figures = wanted};
	for (const char *end = header; (end = strstr(end, COLUMN_END)); end++) {
		int edge = paint_width(header, end - header);

		if (edge <= scroll && edge + 1 < wanted)
			split.skip = edge;
		else if (edge - split.skip <= limit)
			split.figures = edge - split.skip;
	}
	split.has_more = split.skip + split.figures + 1 < wanted;
	return split;
}

static void draw_line(struct pane *pane, int y, struct text *text, struct brush brush)
{
	const struct screen *screen = &pane->browser->screen;
	const struct split *split = &pane->split;
	char *names = (char *)text_string(text);
	int x = GUTTER;

	if (strchr(names, '\t')) {
		const char *figures = strsep(&names, "\t");
		/* A bar in reverse video would show the opposite. */
		struct brush calm = {.attributes = brush.attributes & ~A_REVERSE,
				     .hides_cuts = true,
				     .skip = split->skip};

		paint(screen, (struct strip){y, x, split->figures}, figures, calm);
		x += split->figures + split->is_cut;
	}
	brush.skip = split->is_cut ? 0 : pane->scroll;
	if (paint(screen, (struct strip){y, x, COLS - x}, names, brush) && !split->is_cut)
		pane->split.has_more = true;
}

static void draw_rows(struct pane *pane)
{
	AUTO_TEXT struct text text = {0};

	choose_rows(pane);
	if (pane->kind->depth)
		choose_levels(pane, COLS - GUTTER - pane->split.figures);
	for (int line = 0; line < (int)pane->shown.count; line++) {
		bool is_cursor = line == pane->place.line;
		struct brush brush = {.attributes = is_cursor ? A_REVERSE | A_BOLD : A_NORMAL,
				      .is_plain = is_cursor,
				      .highlight = pane->browser->search};

		text.length = 0;
		pane->kind->put_row(pane, pane->shown.items[line], &text);
		draw_line(pane, pane->area.top + line, &text, brush);
		if (is_cursor)
			mvaddch(pane->area.top + line, 0, '>' | A_BOLD);
	}
}

static void draw_emptiness(const struct pane *pane)
{
	const struct survey *survey = pane->survey;
	const char *words = pane->name_id == NO_ID ? "The trace has no calls."
						   : "The trace has no calls of this function.";

	if (survey->reader.trace->event_count && (*survey->filters || survey->thread != NO_ID))
		words = "No call passes the filters. F changes them, and Esc goes back.";
	paint(&pane->browser->screen, (struct strip){pane->area.top, GUTTER, COLS - GUTTER}, words,
	      (struct brush){0});
}

void pane_draw(struct pane *pane, int header_line, struct area area)
{
	AUTO_TEXT struct text header = {0};

	pane->area = area;
	pane->shown.count = 0;
	if (pane->kind->put_header)
		pane->kind->put_header(pane, &header);
	pane->split = split_for(text_string(&header), pane->scroll);
	draw_line(pane, header_line, &header, (struct brush){.attributes = A_BOLD});
	if (pane->split.is_cut && pane->split.has_more)
		mvaddstr(header_line, GUTTER + pane->split.figures,
			 pane->browser->screen.glyphs->cut);
	if (pane->place.row == NO_ROW)
		draw_emptiness(pane);
	else if (pane->kind->draw)
		pane->kind->draw(pane);
	else
		draw_rows(pane);
}
