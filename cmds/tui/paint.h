/*
 * Draws text on the screen. Text is UTF-8 with the colour codes of utils/analysis/colors.h, so that
 * what the other commands print can be drawn as it is.
 */
#pragma once

#include "cmds/tui/screen.h"
#include "utils/analysis/colors.h"
#include "utils/base/text.h"

#define STYLE_REVERSE "\033[7m"
#define COLUMN_END "\033[10m" /* draws nothing. In a header, it says where figures may be cut */
#define FLAME_SHADES 8
#define MATCH_SHADE (FLAME_SHADES + 1)
#define CALLER_SHADE (FLAME_SHADES + 2)

/* A part of one line of the screen. */
struct strip {
	int y;
	int x;
	int width;
};

struct brush {
	attr_t attributes;     /* added to the text's own */
	bool is_plain;         /* the text's colours are left out */
	bool hides_cuts;       /* they are not marked */
	int shade;             /* a background, from 1 to CALLER_SHADE; or 0 */
	int skip;              /* columns of the text that are scrolled out */
	const char *highlight; /* may be NULL */
};

/* False if the terminal has none. */
bool paint_start_colors(void);

/* Fills the strip, and marks where the text is cut. True if it goes on beyond the strip. */
bool paint(const struct screen *screen, struct strip strip, const char *text, struct brush brush);
/* The columns that the first `length` bytes take. */
int paint_width(const char *text, size_t length);
/* The number of bytes that fill at most `width` columns, and at least one character. */
size_t paint_fit(const char *text, int width);
bool paint_shows(int y, int x, const char *glyph);

/* Appends `width` columns, of which this share is filled. */
void text_bar(struct text *out, const struct glyphs *glyphs, double share, int width);
/* Where `wanted` first occurs, or NULL. Case counts only if it has capitals. */
const char *find_words(const char *text, const char *wanted);
/* Appends the text without its colour codes. */
void text_without_colors(struct text *out, const char *text);
