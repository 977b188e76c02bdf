/* Reads memory that may not be there. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Copies up to the first byte that cannot be read, and returns how many were copied. */
size_t peek(void *to, uintptr_t from, size_t size);

/* For memory that no other thread unmaps meanwhile, such as code that is running. */
bool is_readable(uintptr_t address, size_t size);
