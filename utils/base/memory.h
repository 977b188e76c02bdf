/*
 * Allocation that cannot fail, and release at scope exit.
 *
 * Running out of memory aborts, so a size that comes from input must be bounded first.
 */
#pragma once

#include <stddef.h>
#include <stdlib.h>
#include <unistd.h>

#include "utils/base/macros.h"

#define NEVER_NULL __attribute__((returns_nonnull))

NEVER_NULL void *xcalloc(size_t count, size_t size);
NEVER_NULL void *xreallocarray(void *memory, size_t count, size_t size);
NEVER_NULL void *xmemdup(const void *memory, size_t size);
NEVER_NULL char *xstrdup(const char *string);
NEVER_NULL char *xstrndup(const char *string, size_t length);
NEVER_NULL char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2);

/* A hint that about this much is to come. If that is much, the heap gets it in huge pages. */
void expect_allocations(size_t size);

static inline void free_at_exit(void *pointer)
{
	free(*(void **)pointer);
}

static inline void close_at_exit(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

#define AUTO_FREE __attribute__((cleanup(free_at_exit)))
#define AUTO_CLOSE __attribute__((cleanup(close_at_exit)))

/* Hands a pointer out of its scope: yields it and leaves NULL behind. */
#define TAKE(pointer)                           \
	({                                      \
		__auto_type taken_ = (pointer); \
		(pointer) = NULL;               \
		taken_;                         \
	})
