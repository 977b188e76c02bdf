/* Edits one line, at the bottom of the screen. */
#include <limits.h>
#include <wchar.h>

#include "cmds/tui/dialog.h"

struct prompt {
	struct text *line;
	size_t cursor; /* in bytes */
};

static size_t neighbour(const struct prompt *prompt, enum direction direction)
{
	size_t end = direction == FORWARD ? prompt->line->length : 0;
	size_t at = prompt->cursor;

	if (at == end)
		return at;
	do
		at += direction;
	while (at != end && (prompt->line->data[at] & 0xc0) == 0x80);
	return at;
}

static size_t word_start(const struct prompt *prompt)
{
	size_t at = prompt->cursor;

	while (at && prompt->line->data[at - 1] == ' ')
		at--;
	while (at && prompt->line->data[at - 1] != ' ')
		at--;
	return at;
}

static void cut(struct prompt *prompt, size_t from, size_t to)
{
	struct text *line = prompt->line;

	memmove(line->data + from, line->data + to, line->length - to);
	line->length -= to - from;
	prompt->cursor = from;
}

static void insert(struct prompt *prompt, wchar_t letter)
{
	struct text *line = prompt->line;
	char bytes[MB_LEN_MAX];
	size_t size = wcrtomb(bytes, letter, &(mbstate_t){0});

	if (size == (size_t)-1)
		return;
	text_reserve(line, size);
	memmove(line->data + prompt->cursor + size, line->data + prompt->cursor,
		line->length - prompt->cursor);
	memcpy(line->data + prompt->cursor, bytes, size);
	line->length += size;
	prompt->cursor += size;
}

static void edit(struct prompt *prompt, struct key key)
{
	switch (key.code) {
	case KEY_LEFT:
		prompt->cursor = neighbour(prompt, BACKWARD);
		break;
	case KEY_RIGHT:
		prompt->cursor = neighbour(prompt, FORWARD);
		break;
	case KEY_HOME:
	case KEY_CONTROL('a'):
		prompt->cursor = 0;
		break;
	case KEY_END:
	case KEY_CONTROL('e'):
		prompt->cursor = prompt->line->length;
		break;
	case KEY_BACKSPACE:
		cut(prompt, neighbour(prompt, BACKWARD), prompt->cursor);
		break;
	case KEY_DC:
		cut(prompt, prompt->cursor, neighbour(prompt, FORWARD));
		break;
	case KEY_CONTROL('w'):
		cut(prompt, word_start(prompt), prompt->cursor);
		break;
	case KEY_CONTROL('u'):
		cut(prompt, 0, prompt->cursor);
		break;
	case KEY_CONTROL('k'):
		prompt->line->length = prompt->cursor;
		break;
	default:
		if (key.letter)
			insert(prompt, key.letter);
	}
}

static void draw(const struct prompt *prompt, const struct screen *screen, const char *label)
{
	const char *typed = text_string(prompt->line);
	int left = MIN((int)strlen(label), COLS / 2);
	int column = paint_width(typed, prompt->cursor);
	int skip = MAX(left + column + 2 - COLS, 0);

	paint(screen, (struct strip){LINES - 1, 0, left}, label,
	      (struct brush){.attributes = A_BOLD});
	paint(screen, (struct strip){LINES - 1, left, COLS - left}, typed,
	      (struct brush){.skip = skip});
	move(LINES - 1, left + column - skip);
	refresh();
}

bool prompt_run(struct browser *browser, const char *label, struct text *line)
{
	struct prompt prompt = {line, line->length};
	struct key key = {.code = KEY_NONE};

	curs_set(1);
	while (key.code != KEY_ENTER && key.code != KEY_ESCAPE && key.code != KEY_CLOSED) {
		edit(&prompt, key);
		browser_draw(browser);
		draw(&prompt, &browser->screen, label);
		key = screen_key(&browser->screen);
	}
	curs_set(0);
	browser->message.length = 0;
	return key.code == KEY_ENTER;
}
