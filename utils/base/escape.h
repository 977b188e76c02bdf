/* Makes any bytes safe to show. */
#pragma once

#include "utils/base/text.h"

/*
 * Appends the bytes, keeping valid UTF-8 and writing control characters and invalid bytes as `\n`
 * or `\x1b`. Unless `quote` is 0, it and the backslash are escaped too.
 */
void text_escape(struct text *out, const char *bytes, size_t size, char quote);
/* The same for a C string, without quotes. */
void text_escape_string(struct text *out, const char *string);

/* Appends the word as it must be typed into a shell. */
void text_shell_word(struct text *out, const char *word);
