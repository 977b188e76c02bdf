/*
 * After a longjmp or an exception, untraced code may call deeper than the calls that were left, and
 * slots alone do not show that those are gone. But by then the return address of the first of
 * them has been overwritten.
 */
#pragma once

#include "arch/x86_64/registers.h"
#include "libmcount/edges.h"
#include "libmcount/ring.h"

/* Paired hooks set no thunks, so their functions' real return addresses are looked for. */
void survey_learn_return(uintptr_t return_address);

/* Tells the recorder which slots, from this one up, still hold the return of a traced call. */
void survey_from(struct writer *writer, const uintptr_t *slot);
void survey_from_paired_hook(struct writer *writer, const struct hook_registers *registers);

/* The edge of the first thunk above this slot, or NULL if none is near. */
const struct edge *nearest_open_call(const uintptr_t *first);
