/* The runtime's own string functions. libc's use vector registers, and may be replaced. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void copy_bytes(void *to, const void *from, size_t size);
bool same_bytes(const void *a, const void *b, size_t size);

size_t string_length(const char *string);
bool same_string(const char *a, const char *b);
/* What follows the prefix, or NULL if the string does not start with it. */
const char *after_prefix(const char *string, const char *prefix);
/* Where the part first occurs, or NULL. */
const char *find_string(const char *string, const char *part);
/* Copies and terminates, and returns the end. */
char *append_string(char *to, const char *from);
/* Reads a decimal number and steps over the character after it. */
uint64_t take_number(const char **text);
