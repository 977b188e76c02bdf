/* The names of the flags and numbers that the C library takes, such as O_RDONLY and SIGTERM. */
#pragma once

#include "utils/values/types.h"

/* Adds the set with this name, such as `open_flags`, as an int. False if there is none. */
bool constants_add_type(type_table *types, const char *name, size_t length, uint32_t *index);
