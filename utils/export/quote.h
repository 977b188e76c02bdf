/* Writes any bytes as one value of a text format, so that they stay text. */
#pragma once

#include "utils/base/text.h"

/*
 * A JSON string with its quotes. Invalid UTF-8 becomes the text `\xNN`. `<`, `>`, `&` and the
 * Unicode line separators are escaped too, so the result is safe inside an HTML script element.
 */
void text_json_bytes(struct text *out, const char *bytes, size_t size);
void text_json_string(struct text *out, const char *string);

/*
 * A CSV cell, quoted if it needs to be (RFC 4180). One that a spreadsheet would run as a formula
 * gets an apostrophe in front.
 */
void text_csv_cell(struct text *out, const char *string);
