/* Applies the recorder's plan to a file: maps its stubs near it, and edits its code. */
#pragma once

#include "arch/x86_64/runtime/trampoline_unwind.h"
#include "libmcount/debugger.h"
#include "libmcount/modules.h"

/* What tells debuggers and unwinders of a file's stubs. It lies in the page after them. */
struct stub_notes {
	struct debugger_note debugger;
	struct trampoline_unwind unwind;
};

static inline struct stub_notes *stub_notes(const struct module *module)
{
	return (struct stub_notes *)page_end(module->stubs.end);
}

/* What the import's GOT entry holds now. */
static inline uintptr_t import_target(const struct module *module,
				      const struct planned_import *import)
{
	return *(const uintptr_t *)(module->file.bias + import->got_address);
}

/* No thread may have started to run the file. Returns the number of functions that failed. */
uint32_t apply_patches(struct module *module, const struct patch_plan *plan);
/* For a file that has been unloaded. */
void remove_stubs(struct module *module);

/* The address in the file that a stub's instruction stands for. */
uintptr_t origin_of_stub(const struct module *module, uintptr_t address);
/* True if the stack is there as it would be at that address. */
bool stub_mirrors_origin(const struct module *module, uintptr_t address);
/* True if the call that returns here is made by a stub. */
bool follows_moved_call(const struct module *module, uintptr_t return_address);
