/* Follows the stack pointer through a function. */
#pragma once

#include "arch/x86_64/patch/disassembly.h"

/* A node's `stack` or `frame` that is not known. */
#define UNKNOWN_DEPTH INT32_MAX

/* Sets them in each node, unless that has been done. */
void find_depths(struct disassembly *listing);

struct frame_use {
	bool uses_red_zone; /* it keeps values below the stack pointer */
	bool drops_stack;   /* it moves to another without having made a frame */
	bool returns;       /* some path leaves with the stack as it was at the start */
};

struct frame_use frame_use_of(struct disassembly *listing);

/* What an indirect jump does. */
enum jump_role {
	JUMP_WITHIN, /* a switch or a computed goto */
	JUMP_AWAY,   /* to another stack, as a longjmp does */
	JUMP_TAIL_CALL,
	JUMP_EITHER,
};

/* `has_cases` if a table or a pointer is known to lead into the function. */
enum jump_role role_of_jump(struct disassembly *listing, const struct node *jump, bool has_cases);
