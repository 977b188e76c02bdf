/* Shortens demangled names to what people type: `ns::Map<int>::at(int) const` to `ns::Map::at`. */
#pragma once

#include <stdbool.h>

#include "utils/base/text.h"

/* Both append to `out`. */
void simplify_cxx_name(const char *name, struct text *out);
void simplify_rust_name(const char *name, struct text *out);
