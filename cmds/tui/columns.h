/* The columns of figures in the graph and the report: which are shown, and which sorts. */
#pragma once

#include "cmds/tui/screen.h"
#include "utils/analysis/fields.h"

struct columns {
	const struct field_set *set;
	uint32_t chosen;
	struct sort_keys keys;
};

/* The columns as one view draws them. Counts take no more room than that view's largest needs. */
struct column_layout {
	const struct columns *columns;
	const struct glyphs *glyphs;
	uint64_t largest[MAX_FIELDS]; /* for text, its length */
};

/* Sorts by the next column that is shown, and after the last by name. */
void columns_sort_next(struct columns *columns);
void columns_sort_by(struct columns *columns, unsigned int key);
/* What the analysis must work out for them: enum stats_detail. */
unsigned int columns_needs(const struct columns *columns);
const char *columns_sort_name(const struct columns *columns);

/* These two end with the tab that stands before a row's name. */
void columns_put_titles(const struct column_layout *layout, const char *share_title,
			struct text *out);
/* `values` goes by field, and `words` fill a FIELD_TEXT. The bar shows `part` of `whole`. */
void columns_put_values(const struct column_layout *layout, const uint64_t *values,
			const char *words, uint64_t part, uint64_t whole, struct text *out);
void columns_put_name_title(const struct column_layout *layout, struct text *out);

/* The sort key of the column that is drawn at `x`. */
unsigned int columns_key_at(const struct column_layout *layout, int x);
