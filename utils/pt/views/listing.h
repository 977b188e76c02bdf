/* What a PT trace holds, one line for each instruction, branch or packet, in time order. */
#pragma once

#include "utils/pt/playback.h"

enum listing_kind {
	LISTING_INSTRUCTIONS,
	LISTING_BRANCHES,
	LISTING_PACKETS,
};

struct listing_options {
	enum listing_kind kind;
	const char *fields; /* as -f gives them, or NULL */
	uint64_t skip;      /* so many lines, from the first that the filters keep */
};

MUST_CHECK struct error *listing_print(const struct pt_request *request,
				       const struct listing_options *options,
				       struct output *output);

/* A line for each executable mapping of each process. */
MUST_CHECK struct error *mappings_print(const struct pt_request *request, struct output *output);
