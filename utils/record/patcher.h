/* Plans the patches that -P and -U ask for, and says how that went. */
#pragma once

#include "utils/record/arena.h"
#include "utils/record/functions.h"
#include "utils/record/recorder.h"

struct patcher {
	struct arena *arena;
	struct functions *functions;
	const struct filter_rules *rules;
	notice_fn *notice;
	bool has_chosen; /* any function at all */
};

/* Fails if the options ask for patches and this ftr cannot make them. */
MUST_CHECK struct error *patcher_check(const struct filter_rules *rules);

/* The offset of a struct patch_plan for the file with this location, or 0. */
uint32_t patcher_plan(struct patcher *patcher, uint64_t location, bool is_program);
/* Appends a sentence if -P chose nothing. */
void patcher_advise(const struct patcher *patcher, string_vector *sentences);
