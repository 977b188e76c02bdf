/* C++ and Rust names. */
#pragma once

#include <stdbool.h>

enum demangle_style {
	DEMANGLE_SIMPLE, /* without parameters, template arguments and hashes */
	DEMANGLE_FULL,
	DEMANGLE_NO,
};

/* True if it starts as the symbols of C++ and Rust do. */
static inline bool is_mangled(const char *text)
{
	return text[0] == '_' && (text[1] == 'Z' || text[1] == 'R');
}

/* The caller frees the result. A name that is not mangled comes back as it is. */
char *demangle(const char *symbol, enum demangle_style style);
