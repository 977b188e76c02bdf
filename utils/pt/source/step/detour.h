/*
 * Takes a thread past a breakpoint by stepping a copy of the instruction under it. The breakpoint
 * never leaves, so no other thread can slip through, and none has to be stopped.
 */
#pragma once

#include <sys/user.h>

#include "utils/pt/instruction.h"
#include "utils/pt/source/step/breakpoints.h"

struct detour {
	uint64_t copy; /* its address; 0 if the thread is on no detour */
	struct instruction original;
	int base; /* the number of the register that stands in for rip, or 0 */
	uint64_t base_value;
};

/* Writes the copy, and moves the stopped thread to it. */
void detour_begin(struct detour *detour, int32_t tid, const struct breakpoints *breakpoints,
		  struct user_regs_struct registers);
/* Whether or not the copy has run, leaves the stopped thread as the original would have. */
void detour_end(const struct detour *detour, int32_t tid);
