/*
 * The pools of thunks and stubs. They are part of the library's text, so no code is made for them
 * and every unwinder finds their unwind entries by itself.
 */
#include "arch/x86_64/runtime/thunk_rules.h"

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
	.cfi_escape 0x10, 16, 13, REAL_RETURN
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
	.cfi_endproc

/*
 * For predicted returns. An entry runs the opener before its thunk: that call tells the predictor
 * of the thunk's address. The real return address is still below it there, and so these leave by
 * `ret`.
 */
	.cfi_startproc
	.cfi_escape 0x0f, 11, 0x77, 8, IS_AT(12), 0x34, 0x24, 0x1c /* rsp + 8 - (IS_AT(12) << 4) */
	.cfi_escape 0x16, 7, CALLERS_STACK
	.cfi_escape 0x10, 16, CALLERS_PC_PLACE
	.rept PREDICTED_EDGES
	call exit_hook
	push edges + offset(%rip)
	ret
	call *LEFT_RESUME(%rsp)
	.set offset, offset + (1 << EDGE_SHIFT)
	.endr
	.size return_thunks, . - return_thunks
	.cfi_endproc

/*
 * Stub i goes on through the GOT entry of import i, which only the loader ever writes. The word
 * that an opener pushes is changed, so that no survey takes it for an open call, and dropped.
 */
	.balign STUB_SIZE
	.cfi_startproc
	/* rsp + 8, and 8 more while that word is there: (0x9000 >> (pc & 31) & 8) */
	.cfi_escape 0x0f, 13, 0x0a, 0, 0x90, 0x80, 0, 0x4f, 0x1a, 0x25, 0x38, 0x1a, 0x77, 8, 0x22
	.globl library_stubs
	.type library_stubs, @function
library_stubs:
	.rept MAX_LIBRARY_STUBS
	call library_hook
	jmp *LEFT_NEXT(%rsp)
	incb (%rsp)
	add $8, %rsp
	jmp *LEFT_FUNCTION(%rsp)
	.fill 12, 1, 0xcc
	.endr
	.size library_stubs, . - library_stubs
	.cfi_endproc

	.section .note.GNU-stack, "", @progbits
