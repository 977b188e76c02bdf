#include "utils/base/nearest.h"

#include <ctype.h>
#include <stdint.h>

#include "utils/base/memory.h"

#define LONGEST_COMPARED 127
#define FAR SIZE_MAX

void nearest_init(struct nearest *nearest, const char *typed)
{
	*nearest = (struct nearest){.typed = typed};
}

void nearest_deinit(struct nearest *nearest)
{
	for (size_t i = 0; i < nearest->count; i++)
		free(nearest->best[i].name);
	nearest->count = 0;
}

static bool alike(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, changes and swaps of neighbours each count as one. */
static size_t count_edits(const char *a, size_t a_length, const char *b, size_t b_length)
{
	size_t rows[3][LONGEST_COMPARED + 1] = {0};

	for (size_t j = 0; j <= b_length; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a_length; i++) {
		size_t *row = rows[i % 3];
		const size_t *above = rows[(i + 2) % 3];
		const size_t *two_above = rows[(i + 1) % 3];

		row[0] = i;
		for (size_t j = 1; j <= b_length; j++) {
			row[j] = MIN(above[j], row[j - 1]) + 1;
			row[j] = MIN(row[j], above[j - 1] + !alike(a[i - 1], b[j - 1]));
			if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) &&
			    alike(a[i - 2], b[j - 1]))
				row[j] = MIN(row[j], two_above[j - 2] + 1);
		}
	}
	return rows[a_length % 3][b_length];
}

/* Misspellings come first, and then the names that contain what was typed. */
static size_t distance_between(const char *typed, const char *name)
{
	size_t typed_length = strlen(typed);
	size_t length = strlen(name);
	size_t allowed = (typed_length + 2) / 3;
	size_t difference = MAX(length, typed_length) - MIN(length, typed_length);

	if (difference <= allowed && length <= LONGEST_COMPARED) {
		size_t edits = count_edits(typed, typed_length, name, length);

		if (edits <= allowed && edits < typed_length)
			return edits;
	}
	return typed_length >= 3 && strcasestr(name, typed) ? allowed + difference : FAR;
}

void nearest_offer(struct nearest *nearest, const char *name)
{
	size_t distance = distance_between(nearest->typed, name);
	size_t place = 0;

	if (distance == FAR)
		return;
	for (; place < nearest->count && nearest->best[place].distance <= distance; place++) {
		if (!strcmp(nearest->best[place].name, name))
			return;
	}
	if (place == NEAREST_LIMIT)
		return;
	if (nearest->count == NEAREST_LIMIT)
		free(nearest->best[--nearest->count].name);
	for (size_t i = nearest->count++; i > place; i--)
		nearest->best[i] = nearest->best[i - 1];
	nearest->best[place].name = xstrdup(name);
	nearest->best[place].distance = distance;
}

bool nearest_suggest(const struct nearest *nearest, const char *prefix, struct text *out)
{
	for (size_t i = 0; i < nearest->count; i++) {
		const char *joint = i + 1 < nearest->count ? ", " : " or ";

		text_printf(out, "%s%s%s", i ? joint : "; did you mean ", prefix,
			    nearest->best[i].name);
	}
	if (nearest->count)
		text_putc(out, '?');
	return nearest->count;
}
