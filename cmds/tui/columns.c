#include "cmds/tui/columns.h"

#include <ctype.h>

#include "cmds/tui/paint.h"

#define PERCENT_WIDTH 7

void columns_sort_by(struct columns *columns, unsigned int key)
{
	columns->keys = (struct sort_keys){
		.keys = {key},
		.count = 1,
		.fields = key == SORT_BY_NAME ? 0 : FIELD_BIT(key),
	};
}

void columns_sort_next(struct columns *columns)
{
	unsigned int current = columns->keys.keys[0];

	fields_for_each(i, columns->chosen) {
		if (current == SORT_BY_NAME || i > current) {
			columns_sort_by(columns, i);
			return;
		}
	}
	columns_sort_by(columns, SORT_BY_NAME);
}

unsigned int columns_needs(const struct columns *columns)
{
	return fields_needs(columns->set, columns->chosen | columns->keys.fields);
}

const char *columns_sort_name(const struct columns *columns)
{
	unsigned int key = columns->keys.keys[0];

	return key == SORT_BY_NAME ? "name" : columns->set->fields[key].name;
}

static int bar_width(void)
{
	if (COLS < 60)
		return 0;
	return COLS < 100 ? 6 : 12;
}

static void text_share(struct text *out, const struct glyphs *glyphs, uint64_t part, uint64_t whole)
{
	double share = whole ? (double)part / (double)whole : 0;

	text_printf(out, "%*.1f%% " COLOR_CYAN, PERCENT_WIDTH - 2, 100 * share);
	text_bar(out, glyphs, share, bar_width());
	text_puts(out, COLOR_RESET);
}

static void text_share_title(struct text *out, const char *title)
{
	text_printf(out, "%*s %-*s", PERCENT_WIDTH - 1, "%", bar_width(), bar_width() ? title : "");
}

static struct field fitted_field(const struct column_layout *layout, unsigned int index)
{
	struct field field = layout->columns->set->fields[index];
	unsigned int digits = 1;

	if (field.type == FIELD_TEXT)
		field.width = MAX(field.width, layout->largest[index]);
	if (field.type != FIELD_NUMBER)
		return field;
	for (uint64_t rest = layout->largest[index]; rest >= 10; rest /= 10)
		digits++;
	field.width = MAX(digits, strlen(field.title));
	return field;
}

/* Each column follows a space, or the mark of the one that sorts. */
void columns_put_titles(const struct column_layout *layout, const char *share_title,
			struct text *out)
{
	text_share_title(out, share_title);
	text_puts(out, COLUMN_END);
	fields_for_each(i, layout->columns->chosen) {
		struct field field = fitted_field(layout, i);

		text_repeat(out, ' ', field.width - MIN(strlen(field.title), field.width));
		text_puts(out, i == layout->columns->keys.keys[0] ? layout->glyphs->sorted : " ");
		for (const char *next = field.title; *next; next++)
			text_putc(out, (char)toupper(*next));
		text_puts(out, COLUMN_END);
	}
	text_puts(out, " \t");
}

void columns_put_name_title(const struct column_layout *layout, struct text *out)
{
	if (layout->columns->keys.keys[0] == SORT_BY_NAME)
		text_puts(out, layout->glyphs->sorted);
	text_puts(out, "FUNCTION");
}

void columns_put_values(const struct column_layout *layout, const uint64_t *values,
			const char *words, uint64_t part, uint64_t whole, struct text *out)
{
	text_share(out, layout->glyphs, part, whole);
	fields_for_each(i, layout->columns->chosen) {
		struct field field = fitted_field(layout, i);

		text_putc(out, ' ');
		if (field.type == FIELD_TEXT)
			text_printf(out, "%*s", (int)field.width, words);
		else
			text_field(out, &field, values[i], true);
	}
	text_puts(out, " \t");
}

unsigned int columns_key_at(const struct column_layout *layout, int x)
{
	x -= PERCENT_WIDTH + bar_width();
	fields_for_each(i, layout->columns->chosen) {
		x -= 1 + (int)fitted_field(layout, i).width;
		if (x < 0)
			return i;
	}
	return SORT_BY_NAME;
}
