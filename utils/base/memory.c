#include "utils/base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void *or_abort(void *memory)
{
	if (!memory)
		abort();
	return memory;
}

void *xcalloc(size_t count, size_t size)
{
	return or_abort(calloc(MAX(count, 1), MAX(size, 1)));
}

void *xreallocarray(void *memory, size_t count, size_t size)
{
	return or_abort(reallocarray(memory, MAX(count, 1), MAX(size, 1)));
}

void *xmemdup(const void *memory, size_t size)
{
	void *copy = xreallocarray(NULL, size, 1);

	if (size)
		memcpy(copy, memory, size);
	return copy;
}

char *xstrdup(const char *string)
{
	return or_abort(strdup(string));
}

char *xstrndup(const char *string, size_t length)
{
	return or_abort(strndup(string, length));
}

char *xasprintf(const char *format, ...)
{
	va_list arguments;
	char *string;

	va_start(arguments, format);
	if (vasprintf(&string, format, arguments) < 0)
		abort();
	va_end(arguments);
	return string;
}
