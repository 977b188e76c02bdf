/* The columns of a view: their names for -f and -s, their titles, and how their values look. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "utils/trace/trace.h"

#define MAX_FIELDS 32
#define FIELD_BIT(index) (UINT32_C(1) << (index))
/* Declares `index` as that of each field in the mask, in order. */
#define fields_for_each(index, mask)                                                        \
	for (uint32_t left_ = (mask), index; left_ && (index = __builtin_ctz(left_), true); \
	     left_ &= left_ - 1)
/* A value that is shown as an empty cell. */
#define NO_VALUE UINT64_MAX

enum field_type {
	FIELD_DURATION,
	FIELD_TIMESTAMP,
	FIELD_NUMBER,
	FIELD_PERCENT, /* in hundredths */
	FIELD_ADDRESS,
	FIELD_TID, /* in brackets */
	FIELD_TEXT,
};

struct field {
	const char *name;
	const char *title; /* right-aligned in `width` */
	unsigned int width;
	enum field_type type;
	unsigned int needs; /* what the analysis must work out for it: enum stats_detail */
	const char *alias;  /* or NULL */
};

/* A choice among these is a mask of FIELD_BIT. Columns always come in the order of `fields`. */
struct field_set {
	const struct field *fields;
	unsigned int count;
	const char *name_key; /* the sort key that means a row's name */
};

/* `a,b` chooses, `+a` adds to the defaults; also `all` and `none`. NULL gives the defaults. */
MUST_CHECK struct error *fields_parse(const struct field_set *set, const char *list,
				      uint32_t defaults, uint32_t *chosen);
unsigned int fields_needs(const struct field_set *set, uint32_t chosen);

#define SORT_BY_NAME MAX_FIELDS

struct sort_keys {
	unsigned int keys[MAX_FIELDS + 1]; /* indexes of fields, or SORT_BY_NAME */
	unsigned int count;
	uint32_t fields; /* the same, as a mask */
};

/* A key that names no field is tried again after `prefix`: `avg` may stand for `self-avg`. */
MUST_CHECK struct error *sort_keys_parse(const struct field_set *set, const char *list,
					 const char *prefix, struct sort_keys *keys);
/* Negative if `a` goes first: thread ids and addresses rise, and all else falls. */
int field_compare(const struct field *field, uint64_t a, uint64_t b);

/* Appends the value in the field's width, or more if it needs it. Not for FIELD_TEXT. */
void text_field(struct text *out, const struct field *field, uint64_t value, bool color);
/* `# TITLE  TITLE`, for cells that each follow two spaces. At least one must be chosen. */
void text_field_titles(struct text *out, const struct field_set *set, uint32_t chosen);
/* Seconds with nine decimals, as -r takes them. */
void text_timestamp(struct text *out, uint64_t ns, unsigned int width);
/* The digits that a column of the trace's thread ids needs: at least 6. */
unsigned int tid_width(const struct trace *trace);
