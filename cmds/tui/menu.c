#include "cmds/tui/dialog.h"

#define WHEEL_LINES 3

/* The inside of the box. */
struct box {
	int top;
	int left;
	int height;
	int width;
	bool has_sides;
};

static struct box box_for(const struct menu *menu)
{
	int width = (int)MAX(strlen(menu->title), strlen(menu->hint)) + 4;
	int border = LINES > 2;

	vector_for_each(line, &menu->lines)
		width = MAX(width, paint_width(*line, strlen(*line)));

	struct box box = {.height = (int)MIN(menu->lines.count, (size_t)(LINES - 2 * border)),
			  .width = MIN(width + 2, COLS),
			  .has_sides = width + 4 <= COLS};

	if (!box.has_sides)
		box.width = COLS;
	box.top = (LINES - box.height) / 2;
	box.left = (COLS - box.width) / 2;
	return box;
}

static void draw_edge(const struct screen *screen, struct box box, int y, const char *words,
		      const char *const corners[2])
{
	int width = box.width + 2 * box.has_sides;
	AUTO_TEXT struct text line = {0};

	text_printf(&line, "%s " COLOR_BOLD "%s" COLOR_RESET " ", corners[0], words);
	for (int used = paint_width(text_string(&line), line.length); used < width - 1; used++)
		text_puts(&line, screen->glyphs->rule);
	text_puts(&line, corners[1]);
	paint(screen, (struct strip){y, box.left - box.has_sides, width}, text_string(&line),
	      (struct brush){0});
}

static void draw_line(const struct menu *menu, const struct screen *screen, struct box box,
		      int line)
{
	size_t index = menu->top + line;
	bool is_cursor = menu->has_cursor && index == menu->cursor;
	const char *margin = box.has_sides || menu->has_cursor ? " " : "";
	AUTO_FREE char *text =
		xasprintf("%s%s", is_cursor ? ">" : margin, menu->lines.items[index]);
	int y = box.top + line;

	if (box.has_sides) {
		mvaddstr(y, box.left - 1, screen->glyphs->trunk);
		mvaddstr(y, box.left + box.width, screen->glyphs->trunk);
	}
	paint(screen, (struct strip){y, box.left, box.width}, text,
	      (struct brush){.attributes = is_cursor ? A_REVERSE : A_NORMAL,
			     .is_plain = is_cursor});
}

static void draw(struct menu *menu, const struct screen *screen, struct box box)
{
	size_t last_top = menu->lines.count - box.height;

	if (!menu->has_cursor)
		menu->top = menu->cursor = MIN(menu->cursor, last_top);
	else if (menu->cursor >= menu->top + box.height)
		menu->top = menu->cursor + 1 - box.height;
	menu->top = MIN(MIN(menu->top, menu->cursor), last_top);

	AUTO_FREE char *hint =
		xasprintf("%s%s", menu->top < last_top ? "More below.  " : "", menu->hint);

	draw_edge(screen, box, box.top - 1, menu->title, screen->glyphs->corners);
	for (int line = 0; line < box.height; line++)
		draw_line(menu, screen, box, line);
	draw_edge(screen, box, box.top + box.height, hint, screen->glyphs->corners + 2);
	refresh();
}

static long distance_of(int code, long page, long all)
{
	if (code == KEY_WHEEL_UP || code == KEY_WHEEL_DOWN)
		return code == KEY_WHEEL_UP ? -WHEEL_LINES : WHEEL_LINES;
	switch (action_of_key(code)) {
	case DO_UP:
		return -1;
	case DO_DOWN:
		return 1;
	case DO_PAGE_UP:
		return -page;
	case DO_PAGE_DOWN:
		return page;
	case DO_FIRST:
		return -all;
	case DO_LAST:
		return all;
	default:
		return 0;
	}
}

static int click(struct menu *menu, struct box box, struct key key)
{
	bool is_inside = key.y >= box.top && key.y < box.top + box.height && key.x >= box.left &&
			 key.x < box.left + box.width;

	if (!is_inside || !menu->has_cursor)
		return KEY_ESCAPE;
	menu->cursor = menu->top + (key.y - box.top);
	return ' ';
}

int menu_run(struct menu *menu, struct browser *browser)
{
	long count = (long)menu->lines.count;

	for (;;) {
		struct box box = box_for(menu);

		browser_draw(browser);
		draw(menu, &browser->screen, box);

		struct key key = screen_key(&browser->screen);
		enum action action = action_of_key(key.code);
		long wanted = (long)menu->cursor + distance_of(key.code, box.height, count);

		if (key.code == KEY_CLICK)
			return click(menu, box, key);
		if (action == DO_ENTER)
			return key.code;
		if (action == DO_BACK || action == DO_QUIT || action == DO_HELP)
			return KEY_ESCAPE;
		menu->cursor = MAX(MIN(wanted, count - 1), 0);
	}
}
