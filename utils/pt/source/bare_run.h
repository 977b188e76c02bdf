/* Runs a program under a source, without libmcount. */
#pragma once

#include "utils/pt/source/source.h"
#include "utils/record/recorder.h"

/* Waits for its descendants too. Sets the result's wait status, elapsed time and usage. */
MUST_CHECK struct error *run_bare(const struct source_settings *settings, struct pt_source *source,
				  notice_fn *notice, struct record_result *result);
