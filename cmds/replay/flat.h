/* `ftr replay --flat`: one numbered line for each entry, exit and mark. */
#pragma once

#include "cmds/view.h"

struct flat_listing {
	const struct trace *trace;
	struct output *output;
	uint64_t lines;
};

/* A batch_fn whose context is a flat_listing. */
batch_fn flat_listing_add;
