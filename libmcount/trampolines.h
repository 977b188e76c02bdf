/*
 * The code that the runtime makes, beside a program's own. Unwinders and debuggers are told of it.
 * It is never freed.
 */
#pragma once

#include "arch/x86_64/runtime/trampoline_unwind.h"
#include "libmcount/code_memory.h"
#include "libmcount/debugger.h"

struct trampolines {
	struct span code; /* its origins follow it */
	uintptr_t bias;   /* of the addresses in those */
	const struct trampolines *next;
	struct debugger_note note;
	struct trampoline_unwind unwind;
};

/* `block` starts as zeros, and lasts as long as the process. The caller has the code editor. */
void trampolines_announce(struct trampolines *block, struct span code, uintptr_t bias);

/* The block around an address, or NULL. */
const struct trampolines *trampolines_at(uintptr_t address);

static inline struct origin *origin_at(const struct trampolines *block, uintptr_t address)
{
	return (struct origin *)block->code.end + (address - block->code.start) / ORIGIN_SPAN;
}

/* What a hook's site stands for. */
struct site_origin {
	uintptr_t site; /* the one in the program; for a patch, one byte into its function */
	bool is_entry_only;
};

struct site_origin origin_of_site(uintptr_t site);
