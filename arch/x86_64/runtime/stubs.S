/*
 * The two pools of small stubs. They are part of the library's text, so no code is made at run time
 * and every unwinder finds their unwind entries by itself.
 */
#include "libmcount/layout.h"

	.text
	.hidden return_thunks, library_stubs

/*
 * Thunk i stands in for the return address of edge i. It leaves by a jump, as `push; ret` would
 * unbalance the return predictor. There is no personality routine: LLVM's unwinder tells frames
 * apart by their stack pointer, and would abort on seeing two that are equal.
 */
	.balign 16
	.cfi_startproc
	/* libgcc tells frames apart by CFA, so this empty frame gets one of its own... */
	.cfi_def_cfa %rsp, 8
	/* ...and rsp is kept by DW_CFA_val_expression, as LLVM 14 lacks DW_CFA_val_offset. */
	.cfi_escape 0x16, 7, 2, 0x77, 0
	/* With t = pc & ~15, the jump's operand is at t + 11 + (the disp32 at t + 7). */
	.cfi_escape 0x16, 16, 14, 0x80, 0, 0x09, 0xf0, 0x1a, 0x12, 0x23, 7, 0x94, 4, 0x22, 0x23, 11 + EDGE_RETURN - EDGE_JUMP, 0x06
	.fill 16, 1, 0xcc		/* unwinders look up pc - 1 */
	.globl return_thunks
	.type return_thunks, @function
return_thunks:
	.set offset, EDGE_JUMP
	.rept MAX_EDGES
	call exit_hook
	jmp *edges + offset(%rip)
	.fill 5, 1, 0xcc
	.set offset, offset + (1 << EDGE_SHIFT)
	.endr
	.size return_thunks, . - return_thunks
	.cfi_endproc

/* Stub i goes on through the GOT entry of import i, which only the loader ever writes. */
	.cfi_startproc
	.globl library_stubs
	.type library_stubs, @function
library_stubs:
	.rept MAX_LIBRARY_STUBS
	call library_hook
	jmp *-16(%rsp)
	.fill 7, 1, 0xcc
	.endr
	.size library_stubs, . - library_stubs
	.cfi_endproc

	.section .note.GNU-stack, "", @progbits
