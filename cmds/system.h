/* `ftr info --system`. */
#pragma once

#include "cmds/options.h"

/* Says what this machine offers, and returns the exit status. */
int show_system(const struct options *options);

/* From cmds/pt, or its stand-in. NULL if the source can be used. */
MUST_CHECK struct error *check_pt_source(const struct options *options, enum pt_choice source);
