#include "utils/export/quote.h"

#include <stdbool.h>
#include <stdint.h>

#include "utils/base/escape.h"

#define LINE_SEPARATOR "\xe2\x80\xa8"
#define PARAGRAPH_SEPARATOR "\xe2\x80\xa9"
#define SEPARATOR_SIZE 3

static bool is_ascii(char byte)
{
	return (uint8_t)byte < 0x80;
}

static void json_ascii(struct text *out, char byte)
{
	if (byte == '"' || byte == '\\') {
		text_putc(out, '\\');
		text_putc(out, byte);
	} else if (byte < ' ' || byte == 0x7f || byte == '<' || byte == '>' || byte == '&') {
		text_printf(out, "\\u%04x", byte);
	} else {
		text_putc(out, byte);
	}
}

/* A run of bytes above ASCII, which may or may not be UTF-8. */
static void json_non_ascii(struct text *out, const char *bytes, size_t size)
{
	AUTO_TEXT struct text valid = {0};

	text_escape(&valid, bytes, size, 0);
	for (const char *next = text_string(&valid); *next;) {
		if (strncmp(next, LINE_SEPARATOR, SEPARATOR_SIZE) == 0) {
			text_puts(out, "\\u2028");
			next += SEPARATOR_SIZE;
		} else if (strncmp(next, PARAGRAPH_SEPARATOR, SEPARATOR_SIZE) == 0) {
			text_puts(out, "\\u2029");
			next += SEPARATOR_SIZE;
		} else if (is_ascii(*next)) {
			json_ascii(out, *next++);
		} else {
			text_putc(out, *next++);
		}
	}
}

void text_json_bytes(struct text *out, const char *bytes, size_t size)
{
	text_putc(out, '"');
	for (size_t at = 0; at < size;) {
		size_t start = at;

		while (at < size && !is_ascii(bytes[at]))
			at++;
		if (at > start)
			json_non_ascii(out, bytes + start, at - start);
		else
			json_ascii(out, bytes[at++]);
	}
	text_putc(out, '"');
}

void text_json_string(struct text *out, const char *string)
{
	text_json_bytes(out, string, strlen(string));
}

static bool starts_like_formula(const char *string)
{
	char first = string[strspn(string, " ")];

	return first && strchr("=+-@\t\r\n", first);
}

void text_csv_cell(struct text *out, const char *string)
{
	bool needs_quotes = strpbrk(string, ",;\"\t\r\n");

	if (needs_quotes)
		text_putc(out, '"');
	if (starts_like_formula(string))
		text_putc(out, '\'');
	for (; *string; string++) {
		if (*string == '"')
			text_putc(out, '"');
		text_putc(out, *string);
	}
	if (needs_quotes)
		text_putc(out, '"');
}
