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

/* True if the call that returns here has made way for a jump. */
bool follows_moved_call(uintptr_t return_address);

/* Gives the function of this site its first instructions back, if that is safe. */
void try_to_unpatch(struct code_editor *editor, uintptr_t site);
