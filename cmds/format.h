/* The values of --format for the commands that print text. */
#pragma once

#include "utils/base/error.h"

enum text_format {
	FORMAT_NORMAL,
	FORMAT_CSV,
	FORMAT_JSON,
};

/* NULL is `normal`. */
MUST_CHECK struct error *format_parse(const char *command, const char *name,
				      enum text_format *format);
/* For a command that has no other format. */
MUST_CHECK struct error *format_require_normal(const char *command, const char *name);
