/* `ftr record --pt`: runs a program with a source of packets, and decodes them into a trace. */
#pragma once

#include "utils/reader/reader.h"
#include "utils/record/recorder.h"

enum pt_source_kind {
	PT_SOURCE_ANY,
	PT_SOURCE_HARDWARE,
	PT_SOURCE_EMULATOR,
	PT_SOURCE_STEPPING,
};

struct pt_wishes {
	enum pt_source_kind source;
	const char *config; /* or NULL */
	bool is_snapshot;
	progress_fn *progress; /* of the decoding; may be NULL */
	void *progress_context;
};

/* Like record_program. */
MUST_CHECK struct error *pt_record_program(const struct record_settings *settings,
					   const struct pt_wishes *wishes, notice_fn *notice,
					   struct record_result *result);
