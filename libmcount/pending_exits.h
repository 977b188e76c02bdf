/*
 * A function that jumps to another runs no exit hook of its own. If its exit has work to do, such
 * as copying a return value, that is left here for the next exit hook at the same slot. These are
 * only hints: a wrong one costs a value, and no return depends on them.
 */
#pragma once

#include "libmcount/shared.h"
#include "libmcount/system.h"

/* The open calls that -F selects. While there are none, stubs skip the hooks that may sleep. */
extern INTERNAL uint32_t hook_holds;

void hold_hooks_awake(void);
void release_hooks(void);

void pending_exit_add(uintptr_t slot, uint32_t site);
/* The innermost site that waits at this slot, or 0. Those that were left by a jump are dropped. */
uint32_t pending_exit_take(uintptr_t slot);
