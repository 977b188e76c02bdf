/* Works out what a call is, the first time that its hook sees this return address. */
#pragma once

#include "arch/x86_64/registers.h"
#include "libmcount/edges.h"

enum hook_kind {
	HOOK_AFTER_PROLOGUE,
	HOOK_BEFORE_PROLOGUE,
	HOOK_LIBRARY_CALL,
};

/* The key of the edge for a function that finds this in its slot. */
uintptr_t key_of_return(uintptr_t return_address);

/* If the pool is full, the edge is built in `unkept` and has no thunk. NULL if even that fails. */
const struct edge *new_call_edge(enum hook_kind kind, const struct hook_registers *registers,
				 struct edge *unkept);

/* The `word` of a paired hook's edge, which is added if it is new. 0 on failure. */
uint64_t paired_entry_word(uintptr_t site, uintptr_t function, uintptr_t return_address);
uint64_t paired_exit_word(uintptr_t function, bool is_tail_call);
/* NULL unless the function has counters. */
const struct function_plan *paired_plan(uintptr_t function);

/* True if the hooks' assembly finds its return address. */
bool has_plain_slot(const struct edge *edge);
