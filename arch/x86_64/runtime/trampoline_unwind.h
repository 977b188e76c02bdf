/*
 * One unwind entry for all of a file's trampolines. It shows each as an empty frame that returns to
 * the instruction it stands for, so the function's own entry and handlers apply from there on.
 */
#pragma once

#include "libmcount/patch_plan.h"

struct trampoline_unwind {
	uint32_t index[6];   /* as in .eh_frame_hdr */
	uint8_t frames[160]; /* as in .eh_frame */
};

/* `unwind` starts as zeros, and lies near the code. */
void trampoline_unwind_init(struct trampoline_unwind *unwind, uintptr_t code, uint64_t code_size,
			    const struct origin *origins, uintptr_t bias);
