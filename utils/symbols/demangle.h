/* C++ and Rust names. */
#pragma once

enum demangle_style {
	DEMANGLE_SIMPLE, /* without parameters, template arguments and hashes */
	DEMANGLE_FULL,
	DEMANGLE_NO,
};

/* The caller frees the result. A name that is not mangled comes back as it is. */
char *demangle(const char *symbol, enum demangle_style style);
