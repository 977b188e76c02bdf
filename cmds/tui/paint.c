#include "cmds/tui/paint.h"

#include <ctype.h>
#include <wchar.h>

#define ESCAPE '\033'
#define GRAY 8
#define TEXT_COLORS 16
#define TEXT_PAIR(color) ((short)(1 + (color)))
#define SHADE_PAIR(shade) ((short)(TEXT_COLORS + (shade)))

struct style {
	attr_t attributes;
	short pair;
};

/* One character of a text, or one colour code. */
struct piece {
	size_t size;
	wchar_t letter; /* 0 for a code */
	int width;
};

bool paint_start_colors(void)
{
	/* The shades, for terminals of 256 colours and of 8. */
	static const short rich[CALLER_SHADE] = {209, 215, 221, 216, 208, 222, 214, 210, 117, 250};
	static const short basic[CALLER_SHADE] = {3, 1, 3, 1, 3, 1, 3, 1, 6, 7};

	if (!has_colors() || start_color() == ERR || use_default_colors() == ERR)
		return false;
	for (short color = 0; color < TEXT_COLORS; color++)
		init_pair(TEXT_PAIR(color), (short)(color % MIN(COLORS, TEXT_COLORS)), -1);
	for (int i = 0; i < CALLER_SHADE; i++)
		init_pair(SHADE_PAIR(i + 1), 0, (COLORS >= 256 ? rich : basic)[i]);
	return true;
}

/* What the locale cannot show becomes a question mark. */
static struct piece next_piece(const char *text)
{
	struct piece piece = {.size = 1, .letter = '?', .width = 1};
	wchar_t letter;

	if (*text == ESCAPE) {
		size_t length = strcspn(text, "m");

		return (struct piece){.size = length + (text[length] != '\0')};
	}
	while ((text[piece.size] & 0xc0) == 0x80)
		piece.size++;
	if (mbrtowc(&letter, text, piece.size, &(mbstate_t){0}) == piece.size &&
	    wcwidth(letter) >= 0) {
		piece.letter = letter;
		piece.width = wcwidth(letter);
	}
	return piece;
}

static void apply_code(const struct screen *screen, const char *text, struct style *style)
{
	long code = text[1] ? strtol(text + 2, NULL, 10) : 0;
	long color = code >= 90 ? code - 90 + GRAY : code - 30;

	if (code == 0)
		*style = (struct style){0};
	else if (code == 1)
		style->attributes |= A_BOLD;
	else if (code == 7)
		style->attributes |= A_REVERSE;
	else if (screen->has_color && color == GRAY && COLORS <= GRAY)
		style->attributes |= A_DIM;
	else if (screen->has_color && color >= 0 && color < TEXT_COLORS)
		style->pair = TEXT_PAIR(color);
}

static void use_style(const struct screen *screen, const struct brush *brush, struct style style,
		      bool is_match)
{
	if (brush->is_plain)
		style = (struct style){0};
	if (brush->shade && screen->has_color)
		style.pair = SHADE_PAIR(brush->shade);
	style.attributes |= brush->attributes;
	if (is_match)
		style.attributes = (style.attributes ^ A_REVERSE) | A_BOLD | A_UNDERLINE;
	attr_set(style.attributes, style.pair, NULL);
}

static void put_letter(struct strip strip, int column, struct piece piece)
{
	if (piece.width)
		move(strip.y, strip.x + column);
	addnwstr(&piece.letter, 1);
}

bool paint(const struct screen *screen, struct strip strip, const char *text, struct brush brush)
{
	if (strip.width <= 0 || strip.y < 0 || strip.y >= LINES)
		return false;
	bool is_cut = paint_width(text, strlen(text)) - brush.skip > strip.width;
	bool marks_cuts = !brush.hides_cuts && strip.width > 1;
	int limit = strip.width - (is_cut && marks_cuts);
	const char *match = brush.highlight ? find_words(text, brush.highlight) : NULL;
	struct style style = {0};
	int column = -brush.skip;

	use_style(screen, &brush, style, false);
	for (int i = 0; i < strip.width; i++)
		mvaddch(strip.y, strip.x + i, ' ');
	for (struct piece piece; *text; text += piece.size, column += piece.width) {
		piece = next_piece(text);
		if (column + piece.width > limit)
			break;
		if (match && text >= match + strlen(brush.highlight))
			match = find_words(text, brush.highlight);
		if (!piece.letter) {
			apply_code(screen, text, &style);
		} else if (column >= (piece.width ? 0 : 1)) {
			use_style(screen, &brush, style, match && text >= match);
			put_letter(strip, column, piece);
		}
	}
	if (limit < strip.width)
		mvaddstr(strip.y, strip.x + limit, screen->glyphs->cut);
	if (brush.skip && marks_cuts)
		mvaddstr(strip.y, strip.x, screen->glyphs->cut);
	attr_set(A_NORMAL, 0, NULL);
	return is_cut;
}

int paint_width(const char *text, size_t length)
{
	int width = 0;

	for (size_t done = 0; done < length;) {
		struct piece piece = next_piece(text + done);

		width += piece.width;
		done += piece.size;
	}
	return width;
}

size_t paint_fit(const char *text, int width)
{
	size_t length = 0;

	while (text[length]) {
		struct piece piece = next_piece(text + length);

		width -= piece.width;
		if (width < 0 && length)
			break;
		length += piece.size;
	}
	return length;
}

bool paint_shows(int y, int x, const char *glyph)
{
	wchar_t shown[CCHARW_MAX + 1] = {0};

	return mvinnwstr(y, x, shown, 1) != ERR && *shown == next_piece(glyph).letter;
}

void text_bar(struct text *out, const struct glyphs *glyphs, double share, int width)
{
	int eighths = (int)(MIN(share, 1.0) * width * 8 + 0.5);

	for (int i = 0; i < width; i++, eighths -= 8)
		text_puts(out, glyphs->eighths[MAX(MIN(eighths, 8), 0)]);
}

const char *find_words(const char *text, const char *wanted)
{
	if (!*wanted)
		return NULL;
	for (const char *next = wanted; *next; next++)
		if (isupper((unsigned char)*next))
			return strstr(text, wanted);
	return strcasestr(text, wanted);
}

void text_without_colors(struct text *out, const char *text)
{
	for (struct piece piece; *text; text += piece.size) {
		piece = next_piece(text);
		if (piece.letter)
			text_append(out, text, piece.size);
	}
}
