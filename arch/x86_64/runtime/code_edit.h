/* The bytes that the runtime writes into a program's code. The caller makes them writable. */
#pragma once

#include "libmcount/patch_plan.h"

/* An instruction's operand, modulo 2^32. */
typedef uint32_t __attribute__((aligned(1), may_alias)) distance;

/* Where a trampoline's hook returns to, from its start. */
#define TRAMPOLINE_SITE_OFFSET 6

/* A stub that goes on through a GOT entry, and does nothing else. */
#define BYPASS_SIZE 8
void write_bypass(uintptr_t address, uintptr_t got_entry);

/* No thread may be running the bytes that it replaces. */
void write_patch(const struct planned_patch *patch, uintptr_t address, uintptr_t trampoline);
/* True if the original bytes can be put back in one step, whatever other threads are running. */
bool can_undo_patch(const struct planned_patch *patch, uintptr_t address, uintptr_t trampoline);
void undo_patch(const struct planned_patch *patch, uintptr_t address);

/*
 * One byte tells a call of a hook from a comparison of the same length. So a thread runs either,
 * and no half of each.
 */
struct hook_switch {
	uint8_t *byte; /* NULL if this is no known way to call a hook */
	uint8_t on;
	uint8_t off;
};

/* For the call that returns to `site`. It lies in this range, and so does any PLT stub. */
struct hook_switch find_hook_switch(uintptr_t site, uintptr_t start, uintptr_t end);

/* A call of a hook that is to be rerouted. */
struct hook_call {
	uintptr_t start;
	uintptr_t end;
	bool is_after_prologue;
};

/* Fills in the addresses. It takes the same as find_hook_switch. */
bool find_hook_call(uintptr_t site, uintptr_t start, uintptr_t end, struct hook_call *call);
/* True if jump_to_stub takes one step, whatever other threads are running. */
bool can_jump_at_once(const struct hook_call *call);
/* The stub's address must stay in that place, which is near. */
void jump_to_stub(const struct hook_call *call, const uintptr_t *stub);

/* What stubs call through. It takes no more room than one of them. */
void write_stub_hooks(uintptr_t address);
void write_stub(uintptr_t stub, uintptr_t hooks, const struct hook_call *call);
uintptr_t site_of_stub(uintptr_t stub);
/* True if write_stub would change nothing. */
bool stub_serves(uintptr_t stub, uintptr_t hooks, const struct hook_call *call);
/* Fills the stub's origins, which start as zeros. */
void describe_stub(struct origin *origins, uint32_t function);
