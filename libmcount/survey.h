/*
 * After a longjmp or an exception, untraced code may call deeper than the calls that were left, and
 * slots alone do not show that those are gone. But by then the return address of the first of
 * them has been overwritten.
 */
#pragma once

#include "arch/x86_64/registers.h"
#include "libmcount/ring.h"

/* Tells the recorder which slots, from this one up, may hold the return of a traced call. */
void survey_from(struct writer *writer, const uintptr_t *slot);
void survey_from_paired_hook(struct writer *writer, const struct hook_registers *registers);
