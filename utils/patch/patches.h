/* The patches for the chosen functions of one file. */
#pragma once

#include "arch/x86_64/patch/trampoline.h"
#include "utils/patch/verdict.h"

typedef bool chooses_fn(const void *context, const struct symbol *function);

struct patches {
	const symbol_vector *symbols;
	struct verdict *verdicts; /* one for each symbol */
	struct trampolines trampolines;
	bool has_chosen;
	const char *refusal; /* why nothing in the file can be patched, or NULL */
};

void patches_init(struct patches *patches, struct elf_module *module, chooses_fn *chooses,
		  const void *context);
void patches_deinit(struct patches *patches);

/* Appends a struct patch_plan. */
void patches_write_plan(const struct patches *patches, struct text *plan);
