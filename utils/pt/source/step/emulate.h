/* Does what a branch would do, for one that has a breakpoint on it. */
#pragma once

#include <sys/user.h>

#include "utils/pt/instruction.h"
#include "utils/pt/source/step/breakpoints.h"

/* Changes `registers` and the stack. False if the branch is not a simple one, or would fault. */
bool emulate_branch(int32_t tid, const struct breakpoints *breakpoints,
		    const struct instruction *branch, struct user_regs_struct *registers);
