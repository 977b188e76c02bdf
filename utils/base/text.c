#include "utils/base/text.h"

#include <stdio.h>

#include "utils/base/vector.h"

void text_deinit(struct text *text)
{
	free(text->data);
	*text = (struct text){0};
}

void text_grow(struct text *text, size_t extra)
{
	text->data = vector_grow(text->data, 1, text->length + extra + 1, &text->capacity);
}

void text_vprintf(struct text *text, const char *format, va_list arguments)
{
	enum {
		USUAL_LENGTH = 64
	};
	char *end = text_reserve(text, USUAL_LENGTH);
	size_t room = text->capacity - text->length;
	va_list again;

	va_copy(again, arguments);
	int length = vsnprintf(end, room, format, arguments);
	if (length > 0 && (size_t)length >= room)
		length = vsnprintf(text_reserve(text, length), (size_t)length + 1, format, again);
	va_end(again);
	text->length += MAX(length, 0);
}

void text_printf(struct text *text, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	text_vprintf(text, format, arguments);
	va_end(arguments);
}

const char *text_string(struct text *text)
{
	*text_reserve(text, 1) = '\0';
	return text->data;
}

char *text_take(struct text *text)
{
	char *string = (char *)text_string(text);

	*text = (struct text){0};
	return string;
}
