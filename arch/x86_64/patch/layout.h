/*
 * Chooses the instructions that move to stubs, so that hooks can run among them.
 *
 * Wherever control can arrive at a moved instruction from one that stays, a jump to its copy must
 * fit before the next such place. Moving more makes room. Failing that, a short jump leads to an
 * island: a long one among the free bytes nearby. Calls stay if at all possible, so that they push
 * their own return addresses.
 */
#pragma once

#include "arch/x86_64/patch/disassembly.h"

/* Sets each node's `placement`, `has_jump` and `island`, and `is_lost` where there is no way. */
void lay_out(struct disassembly *listing);

/* True if the instruction can get what is wanted of it by a change of its own bytes. */
bool can_change_in_place(const struct node *node);
