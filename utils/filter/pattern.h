/* A name, a regular expression or a glob, matched against functions or source files. */
#pragma once

#include <regex.h>

#include "utils/filter/rules.h"

enum pattern_kind {
	PATTERN_EXACT,
	PATTERN_REGEX,
	PATTERN_GLOB,
};

struct pattern {
	enum pattern_kind kind;
	char *text;
	regex_t *regex;
};

/* Whether or not they fail, the pattern needs pattern_deinit. */
MUST_CHECK struct error *pattern_init_function(struct pattern *pattern, const char *text,
					       bool glob);
MUST_CHECK struct error *pattern_init_path(struct pattern *pattern, const char *text, bool glob);
void pattern_deinit(struct pattern *pattern);

bool pattern_matches_function(const struct pattern *pattern, const struct function_names *function);
/* A pattern that is no regular expression matches whole parts of the path: `b/c` in `a/b/c/d.c`. */
bool pattern_matches_path(const struct pattern *pattern, const char *path);
