/* The recording that `record` and `live` share. */
#pragma once

#include "cmds/options.h"
#include "utils/record/recorder.h"

/* Says what went wrong, and returns ftr's exit status. `has_trace` tells whether the program ran.
 */
int record_into(const struct options *options, const char *directory, bool *has_trace);

/* Like record_program, for --pt. */
MUST_CHECK struct error *record_with_pt(const struct options *options,
					const struct record_settings *settings, notice_fn *notice,
					struct record_result *result);
