/* The terminal: taking it over, giving it back, and reading its keys. */
#pragma once

#define NCURSES_WIDECHAR 1
#define NCURSES_NOMACROS

#include <curses.h>
#include <stdbool.h>

#include "utils/base/error.h"
#include "utils/base/vector.h"

/* ftr has these names for the codes that it writes into text. */
#undef COLOR_RED
#undef COLOR_GREEN
#undef COLOR_YELLOW
#undef COLOR_BLUE
#undef COLOR_MAGENTA
#undef COLOR_CYAN

#define KEY_ESCAPE 27
#define KEY_CONTROL(letter) ((letter)&0x1f)

/* Beside the codes of curses. */
enum {
	KEY_NONE = KEY_MAX + 1, /* the wait is over */
	KEY_CLOSED,             /* the terminal is gone */
	KEY_CLICK,
	KEY_WHEEL_UP,
	KEY_WHEEL_DOWN,
	KEY_LETTER, /* a character outside ASCII */
};

struct key {
	int code;
	wchar_t letter; /* if it is one that can be typed into a line, or else 0 */
	int x;          /* of a click */
	int y;
};

/* What is drawn with, in Unicode or ASCII. Each takes one column. */
struct glyphs {
	const char *folded;
	const char *unfolded;
	const char *trunk;
	const char *branch;
	const char *last_branch;
	const char *rule;
	const char *corners[4];
	const char *sorted;
	const char *cut;
	const char *edge;       /* of a box of the flame graph */
	const char *eighths[9]; /* of a bar */
	bool is_unicode;
};

struct screen {
	SCREEN *terminal;
	bool has_color;
	bool is_closed;
	const struct glyphs *glyphs;
	VECTOR(struct key) typed_ahead;
};

/* From here to screen_close, a signal that ends ftr restores the terminal first. */
MUST_CHECK struct error *screen_open(struct screen *screen, bool wants_color);
void screen_close(struct screen *screen);

/* Lends the terminal to another program, and takes it back. */
void screen_suspend(void);
void screen_resume(void);

/* Waits for the next key. */
struct key screen_key(struct screen *screen);
/* A key that has just been pressed, or KEY_NONE. Add it to `typed_ahead` to get it again later. */
struct key screen_poll(struct screen *screen);
