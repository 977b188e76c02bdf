/*
 * Builds the code that patched functions jump to: a call of the hook, their first instructions, and
 * a jump back. It is built as if it lay at the file's address 0, and the runtime moves it.
 */
#pragma once

#include "arch/x86_64/patch/opening.h"
#include "libmcount/patch_plan.h"
#include "utils/base/map.h"
#include "utils/base/text.h"
#include "utils/base/vector.h"

/* All zeros is an empty set. */
struct trampolines {
	struct text code;
	VECTOR(struct origin) origins;
	VECTOR(uint32_t) fixups;
	VECTOR(struct planned_patch) patches;
	struct map stand_ins; /* from a function to the trampoline that its callers are led to */
};

void trampolines_deinit(struct trampolines *all);

/* For a function that stays as it is. These come first, as moved calls must lead to them too. */
void trampolines_add_stand_in(struct trampolines *all, uint64_t function, bool is_entry_only);
/* Leads a call or a jump with a long reach to the stand-in of its target. */
void trampolines_redirect(struct trampolines *all, const struct instruction *call);

/* Replaces the function's opening with a jump. */
void trampolines_add(struct trampolines *all, uint64_t function, const struct opening *opening,
		     bool is_entry_only);
