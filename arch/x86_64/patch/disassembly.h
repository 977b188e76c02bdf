/*
 * One function's instructions, with the hooks that are wanted among them. layout.h chooses which
 * instructions make way for those, and rewrite.h writes the result.
 */
#pragma once

#include "arch/x86_64/patch/code_map.h"
#include "arch/x86_64/patch/stubs.h"

#define NO_NODE UINT32_MAX

enum placement {
	PLACED_HOME,
	PLACED_MOVED,   /* it runs in a stub, and its own bytes are free */
	PLACED_PROXIED, /* a call that stays, but is always reached by way of a stub */
};

struct node {
	struct instruction instruction;
	uint32_t target; /* the node that it branches to, or NO_NODE */
	bool is_entered; /* by something other than the function's own branches */
	bool is_shared;  /* and not only as the function's start or as a call's return */
	bool is_target;  /* of any of those branches */
	bool is_landing_pad;
	bool is_run_into;
	bool has_next;
	bool is_padding;
	bool is_pinned; /* it must stay where it is */
	/* Where the two registers point before it, from the return address. See frame_use.h. */
	int32_t stack;
	int32_t frame;

	/* What is wanted. */
	struct hook on_arrival; /* from the call before it, or at the function's start */
	struct hook before;     /* a branch runs it only if it is taken */
	struct hook callee;     /* called or jumped to in place of the target */
	uint32_t stub;          /* the same, as an offset among the stubs */
	bool is_removed;
	bool checks_pointer;
	uint16_t likely_import; /* one more than that which the pointer was loaded from, or 0 */

	/* What the layout has chosen. */
	uint8_t placement;
	uint8_t tries;
	bool may_move_call;
	bool has_short_branches; /* that stay, and lead here */
	bool has_jump;           /* to its copy, in its own place */
	bool is_lost;            /* what is wanted here cannot be had */
	uint64_t island;         /* where that jump lies if there is room only for a short one */

	uint32_t copy;      /* among the stubs... */
	uint32_t past_hook; /* ...and the same after `on_arrival` */
};

/* All zeros is empty. One listing may serve many functions in turn. */
struct disassembly {
	VECTOR(struct node) nodes; /* in the order of their addresses */
	uint32_t first;            /* where the function starts */
	bool is_doubtful;          /* some of its bytes may be no instructions, or others */
	bool has_depths;
	bool is_stand_in; /* all of it is copied, and the original stays */
};

void disassembly_deinit(struct disassembly *listing);
void disassembly_clear(struct disassembly *listing);
/* Adds the function or one of its cold parts, in the order of their addresses. */
void disassembly_add(struct disassembly *listing, const struct code_map *map, uint64_t start,
		     uint64_t end);
/* Once all parts are there. */
void disassembly_link(struct disassembly *listing, uint64_t start);

/* The node that starts where this one ends, or NULL. */
static inline struct node *node_after(const struct node *node)
{
	return node->has_next ? (struct node *)node + 1 : NULL;
}

/* The one that runs on into this, or NULL. */
static inline struct node *node_before(const struct node *node)
{
	return node->is_run_into ? (struct node *)node - 1 : NULL;
}

/* Where a hook can go for the call's return, or NULL. An `endbr64` comes first after setjmp. */
struct node *node_returned_to(const struct node *call);
uint64_t return_address_at(const struct node *node);

/* The first that a jump may replace: an `endbr64` must stay. */
struct node *disassembly_opening(const struct disassembly *listing);
/* For when it is not known where indirect jumps lead: to any instruction after the prologue. */
void disassembly_assume_any_target(struct disassembly *listing);
/* For when it is not known what is code: only no-ops at its start may move. */
void disassembly_pin(struct disassembly *listing);

/* True if the bytes from here up to the next function are too few for a jump. */
bool is_shorter_than_jump(const struct code_map *map, uint64_t start, uint64_t end);
/* For the call of `mcount` or `__fentry__` that returns to `site`. */
enum slot_rule slot_rule_of_hook(const struct code_map *map, uint64_t start, uint64_t site,
				 bool is_after_prologue);
/* False if the instructions before it show that this system call is of no concern to the hooks. */
bool may_concern_hooks(const struct node *syscall);
