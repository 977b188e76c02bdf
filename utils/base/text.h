/* A growable run of bytes. All zeros is an empty text. */
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include "utils/base/macros.h"

struct text {
	char *data; /* not terminated: see text_string */
	size_t length;
	size_t capacity;
};

void text_deinit(struct text *text);
#define AUTO_TEXT __attribute__((cleanup(text_deinit)))

void text_grow(struct text *text, size_t extra);

/* Where the next `extra` bytes may be written. The caller adds what it wrote to `length`. */
static inline char *text_reserve(struct text *text, size_t extra)
{
	if (UNLIKELY(text->capacity - text->length <= extra))
		text_grow(text, extra);
	return text->data + text->length;
}

static inline void text_append(struct text *text, const void *bytes, size_t size)
{
	if (!size)
		return;
	memcpy(text_reserve(text, size), bytes, size);
	text->length += size;
}

static inline void text_puts(struct text *text, const char *string)
{
	text_append(text, string, strlen(string));
}

static inline void text_putc(struct text *text, char byte)
{
	*text_reserve(text, 1) = byte;
	text->length++;
}

static inline void text_repeat(struct text *text, char byte, size_t count)
{
	memset(text_reserve(text, count), byte, count);
	text->length += count;
}

void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_vprintf(struct text *text, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* The bytes as a C string, valid until the text changes. */
const char *text_string(struct text *text);
/* The bytes as a C string that the caller frees. The text is left empty. */
char *text_take(struct text *text);
