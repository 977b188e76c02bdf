/*
 * The thunks' unwind entry once more, for the libunwind of nongnu.org. That takes a frame's CFA for
 * its caller's stack pointer, whatever the rules say, while libgcc needs the two to differ.
 */
#include "arch/x86_64/runtime/thunk_rules.h"

#define FIRST_BYTE (return_thunks - (1 << THUNK_SHIFT))

	.section .rodata
	.hidden libunwind_table, return_thunks
	.globl libunwind_table
	.balign 8
libunwind_table:			/* as in .eh_frame_hdr */
	.byte 1, 0x1b, 0x03, 0x3b
	.long .Lcommon - .
	.long 1
	.long FIRST_BYTE - libunwind_table, .Lentry - libunwind_table

	.balign 8
.Lcommon:
	.long .Lentry - . - 4, 0
	.byte 1
	.asciz "zR"
	.byte 1, 0x78, 16		/* factors of 1 and -8, and rip as register 16 */
	.byte 1, 0x1b			/* addresses are relative, in four bytes */
	.balign 8, 0
.Lentry:
	.long .Lend - . - 4
	.long . - .Lcommon
	.long FIRST_BYTE - .
	.long (ALL_EDGES + 1) << THUNK_SHIFT
	.byte 0
	.byte 0x0f, CALLERS_STACK
	.byte 0x10, 16, CALLERS_PC_PLACE
	.balign 8, 0
.Lend:
	.long 0

	.section .note.GNU-stack, "", @progbits
