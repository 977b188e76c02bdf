/* Plans a file's patches as the options ask, and says how -P went. */
#pragma once

#include "utils/record/recorder.h"
#include "utils/record/site_plans.h"

struct patcher {
	struct site_planner sites;
	notice_fn *notice;
	bool has_chosen; /* -P has, any function at all */
};

/* Loading capstone takes about as long as the program takes to start, so they go together. */
void patcher_load_decoder(void);
/* The offset of a struct patch_plan for the file, or 0. */
uint32_t patcher_plan(struct patcher *patcher, struct code_file *file, bool is_program);
/* Appends a sentence if -P chose nothing, or if some plans had no room. */
void patcher_advise(const struct patcher *patcher, string_vector *sentences);
