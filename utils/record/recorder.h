/* Runs a program with libmcount in it, and writes its trace. */
#pragma once

#include <sys/resource.h>

#include "utils/base/text.h"
#include "utils/record/settings.h"
#include "utils/trace/metadata.h"

struct record_result {
	struct trace_status status;
	struct error *write_error; /* why some of the trace is missing, or NULL */
	bool has_failed_snapshot;
	string_vector warnings;
	struct text open_calls; /* when the program ended: lines for a crash report */
	size_t culled_functions;
	uint64_t elapsed;
	struct rusage usage;
};

/* Told what the user should hear at once. */
typedef void notice_fn(const char *sentence);

#define WAITING_FOR_DESCENDANTS                                                                \
	"the program has ended; waiting for the processes that it left running (Ctrl-C stops " \
	"recording them)"

/* After an error no program has run, and the previous trace is where it was. */
MUST_CHECK struct error *record_program(const struct record_settings *settings, notice_fn *notice,
					struct record_result *result);
void record_result_deinit(struct record_result *result);
