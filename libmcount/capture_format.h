/* Finds the variable arguments of a printf-like call by reading its format. */
#pragma once

#include "libmcount/capture_memory.h"

/* They follow `fixed_count` integer arguments. Each string gives at most `string_size` bytes. */
void capture_format_arguments(struct capture *capture, uintptr_t format, unsigned int fixed_count,
			      size_t string_size);
