/* The bytes of the DWARF expressions by which unwinders pass through the thunks of stubs.S. */
#pragma once

#include "libmcount/layout.h"

/* clang-format off */
/* 6 bytes: pc & 15 == offset. A predicted thunk has its `ret` at 11, and an opener at 12. */
#define IS_AT(offset) 0x80, 0, 0x3f, 0x1a, 0x30 + offset, 0x29

/*
 * 13 bytes: the address of the edge's `real_return`. With t = pc & ~15, the thunk's operand is at
 * t + 11 + (the disp32 at t + 7).
 */
#define REAL_RETURN \
	0x80, 0, 0x09, 0xf0, 0x1a, 0x12, 0x23, 7, 0x94, 4, 0x22, 0x23, 11 + EDGE_RETURN - EDGE_JUMP

/*
 * These two hold for thunks of both kinds, and start with their length. An opener looks as if it had
 * made its call.
 */
/* rsp + (IS_AT(11) - IS_AT(12) << 3) */
#define CALLERS_STACK 18, 0x77, 0, IS_AT(11), IS_AT(12), 0x1c, 0x33, 0x24, 0x22
/* IS_AT(12) ? rsp + LEFT_RESUME : REAL_RETURN */
#define CALLERS_PC_PLACE \
	28, IS_AT(12), 0x28, 16, 0, REAL_RETURN, 0x2f, 3, 0, 0x77, 0x80 | (LEFT_RESUME & 0x7f), 0x7f
/* clang-format on */
