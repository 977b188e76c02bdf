/*
 * Turns the hooks of functions that the recorder has no use for into no-ops (doc/patching.md).
 *
 * Some are off for good. Others sleep: they matter only below a function that -F selects, so they
 * are off while no thread is in one. For a pause that is too short to be worth rewriting the code,
 * they only doze: the hook is still called, and returns at once.
 */
#pragma once

#include "libmcount/edges.h"

/* Does what the recorder has asked for since the last time. For the hooks' slow paths. */
void unhooking_poll(void);
/* For an edge that has just been added, by the thread that is on it. */
void unhooking_learn(const struct edge *edge);

/* True if the definition in this word is off for good. */
bool is_unhooked(uint64_t word);
/* For the paired exit hook of such a function, by the thread that has called it from this site. */
void unhook_exit(uintptr_t site);

/* No hook sleeps from the one to the other. A hold that is never released is harmless. */
void hold_hooks_awake(void);
void release_hooks(void);

/* No hook is changed meanwhile, as its file may be going away. */
void unhooking_begin_unload(void);
void unhooking_end_unload(void);
