/* Makes any bytes safe to show. */
#pragma once

#include "utils/base/text.h"

/*
 * Appends the bytes, keeping valid UTF-8 and writing control characters and invalid bytes as `\n`
 * or `\x1b`. Unless `quote` is 0, it and the backslash are escaped too.
 */
void text_escape(struct text *out, const char *bytes, size_t size, char quote);
