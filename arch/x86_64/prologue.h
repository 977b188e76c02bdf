/*
 * With -pg the entry hook is called after the prologue. gcc's leaves the arguments alone. clang's
 * moves them to other registers and to the stack, and may then use their registers for other
 * things.
 */
#pragma once

#include "arch/place.h"
#include "arch/x86_64/linkage.h"

struct prologue;

/* The address past what may come before the prologue: endbr64, and a hook's call or room for it. */
uint64_t prologue_start(const struct code *function);

/*
 * `code` runs from a function's start through its call of the hook. NULL if it changes no
 * argument's register, so that there is nothing to move.
 */
struct prologue *prologue_create(const struct code *code);
void prologue_destroy(struct prologue *prologue);

/* Where a part that was here at the function's start is when the hook runs. It may be missing. */
struct place_part prologue_move(const struct prologue *prologue, struct place_part part);
