/* Rows for programs to read, as CSV or JSON. Name every column, then give the cells row by row. */
#pragma once

#include "cmds/format.h"
#include "utils/analysis/fields.h"
#include "utils/base/output.h"

struct sheet {
	struct output *output;
	enum text_format format;
	string_vector columns;
	size_t cells;
};

/* `subject` is the key of the rows in JSON. */
void sheet_begin(struct sheet *sheet, struct output *output, enum text_format format,
		 const char *subject);
void sheet_end(struct sheet *sheet);

void sheet_column(struct sheet *sheet, const char *name, const char *suffix);

/* NULL and NO_VALUE give an empty cell, or null. Times are in ns. */
void sheet_string(struct sheet *sheet, const char *string);
void sheet_value(struct sheet *sheet, enum field_type type, uint64_t value);
void sheet_change(struct sheet *sheet, enum field_type type, int64_t change);
/* An infinite one is an empty cell. */
void sheet_percent(struct sheet *sheet, double percent);
