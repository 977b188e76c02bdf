/* A profile as a sampling profiler would take it, at any period. */
#pragma once

#include "utils/pt/playback.h"

struct sample_period {
	uint64_t length; /* in ns of a thread's traced time, or in its instructions */
	bool in_instructions;
};

/* `1us` or `1000i`. */
MUST_CHECK struct error *sample_period_parse(const char *text, struct sample_period *period);

struct profile_row {
	char *name;
	char *module;
	uint64_t self;
	uint64_t total;       /* the samples with the function anywhere on the stack */
	uint64_t last_sample; /* that `total` has counted */
};

struct profile {
	VECTOR(struct profile_row) rows; /* those with a sample, in no order */
	uint64_t samples;
};

MUST_CHECK struct error *profile_init(struct profile *profile, const struct pt_request *request,
				      struct sample_period period);
void profile_deinit(struct profile *profile);
