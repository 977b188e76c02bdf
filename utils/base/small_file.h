/* Reads the short files of /proc, /sys and /etc. */
#pragma once

#include "utils/base/memory.h"

/* At most the first 4 KB, for the caller to free. NULL if it cannot be read. */
char *read_small_file(const char *path);

/* In lines such as `key: value` or `KEY="value"`, the first value of this key. Never NULL. */
char *read_small_file_value(const char *path, const char *key);
