/*
 * --count without records: each thread counts its calls by definition, in memory beside its ring.
 * The return address names the caller, except after a tail call and in a callback. Those are named
 * by thunks, which only library calls and the functions that make tail calls get.
 */
#pragma once

#include "libmcount/edges.h"
#include "libmcount/ring.h"

/* Before the edge's thunk goes into the slot. */
void count_entry(struct writer *writer, const struct edge *edge, const uintptr_t *slot);
void count_paired_entry(struct writer *writer, uint64_t word, uintptr_t return_address);
