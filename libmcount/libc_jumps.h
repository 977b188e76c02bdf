/*
 * Replaces a function of libc with a jump. A stand-in of the same name would miss libc's own calls,
 * a lookup by name and RTLD_DEEPBIND.
 */
#pragma once

#include <stdbool.h>

/* Before the program has threads. False if libc cannot be changed. */
bool replace_libc_function(const char *name, void *replacement);
