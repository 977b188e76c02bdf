/* The recording that `record` and `live` share. */
#pragma once

#include "cmds/options.h"

/* Says what went wrong, and returns ftr's exit status. `has_trace` tells whether the program ran.
 */
int record_into(const struct options *options, const char *directory, bool *has_trace);
