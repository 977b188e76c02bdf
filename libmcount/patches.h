/*
 * Applies the recorder's patches. Trampolines are never freed: a library that is loaded again at
 * the same address gets its old ones.
 */
#pragma once

#include "libmcount/code_memory.h"
#include "libmcount/modules.h"
#include "libmcount/patch_plan.h"

/* True if the file's code is not yet patched. */
bool needs_patches(const struct module *module, const struct patch_plan *plan);
/* No thread may be running the file's code. Returns the number of patches that failed. */
uint32_t apply_patches(const struct module *module, const struct patch_plan *plan);

/* What a hook's site stands for. */
struct site_origin {
	uintptr_t site; /* itself; in a trampoline, one byte into the patched function */
	bool is_entry_only;
};

struct site_origin origin_of_site(uintptr_t site);
/* True if the call that returns here has made way for a jump. */
bool follows_moved_call(uintptr_t return_address);

/* The trampolines around an address. Empty if there are none. */
struct span trampolines_at(uintptr_t address);
/* The index of their unwind entries, or NULL. */
const void *trampolines_unwind_index(uintptr_t address);

/* Gives the function of this site its first instructions back, if that is safe. */
void try_to_unpatch(struct code_editor *editor, uintptr_t site);
