/* Reads memory that may not be there. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Copies up to the first byte that cannot be read, and returns how many were copied. */
size_t peek(void *to, uintptr_t from, size_t size);
