/* The Makefile writes this table from the kernel's headers. */
#pragma once

#include <stddef.h>

/* By number. Some are NULL. */
extern const char *const syscall_names[];
extern const size_t syscall_name_count;
