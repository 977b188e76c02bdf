/* The filters as one line that can be edited: `-F parse -t 1ms`. */
#pragma once

#include "cmds/options.h"
#include "utils/base/text.h"

void filter_line_from_options(struct text *line, const struct options *options);
/* Appends an option such as `-N` with a pattern that matches this name alone. */
void filter_line_add_function(struct text *line, const char *option, const char *name);

/* A `tid` other than 0 takes the place of the line's --tid options. */
MUST_CHECK struct error *filter_line_parse(const char *line, int32_t tid,
					   struct filter_rules **rules);
