/* Follows the stack pointer through a function, to see what it does near its return address. */
#pragma once

#include "arch/x86_64/patch/code_map.h"

struct frame_use {
	bool uses_return_slot; /* it reads or writes it, or a function that it jumps to does */
	bool uses_red_zone;    /* it keeps values below the stack pointer */
	bool drops_stack;      /* it moves to another without having made a frame */
	bool returns;          /* some path leaves with the stack as it was at the start */
};

struct frame_use frame_use_of(struct code_map *map, uint64_t start, uint64_t end);
