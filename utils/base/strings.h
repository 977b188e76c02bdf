/* Questions about C strings. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "utils/base/macros.h"

static inline bool starts_with(const char *string, const char *prefix)
{
	return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool is_in_list(const char *string, const char *const *list, size_t count);
bool has_prefix_in_list(const char *string, const char *const *list, size_t count);

/* The same for whole arrays. */
#define is_among(string, array) is_in_list(string, array, ARRAY_SIZE(array))
#define starts_with_any(string, array) has_prefix_in_list(string, array, ARRAY_SIZE(array))

/* The ending of a noun that follows this number. */
static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}
