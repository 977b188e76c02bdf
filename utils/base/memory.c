#include "utils/base/memory.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#define HUGE_PAGE ((size_t)2 << 20)
/* The most that glibc will take from the heap in one piece. */
#define LARGEST_PIECE ((size_t)32 << 20)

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

void expect_allocations(size_t size)
{
	if (size < 4 * HUGE_PAGE)
		return;
	size = MIN(size, LARGEST_PIECE - 2 * HUGE_PAGE);
	mallopt(M_MMAP_THRESHOLD, LARGEST_PIECE);
	mallopt(M_TRIM_THRESHOLD, 2 * LARGEST_PIECE);

	void *room;

	if (posix_memalign(&room, HUGE_PAGE, size))
		return;
	madvise(room, size, MADV_HUGEPAGE);
	free(room);
}
