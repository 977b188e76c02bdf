/* The trap flag. The compiler's own ways to reach it leave the unwind tables wrong. */
#include "arch/x86_64/runtime/macros.h"

#define TRAP_FLAG_BIT 8

	.text
	.hidden is_stepping, toggle_stepping

function is_stepping
	pushf
	.cfi_adjust_cfa_offset 8
	restore rax
	bt $TRAP_FLAG_BIT, %eax
	setc %al
	ret
end is_stepping

function toggle_stepping
	pushf
	.cfi_adjust_cfa_offset 8
	btcq $TRAP_FLAG_BIT, (%rsp)
	popf
	.cfi_adjust_cfa_offset -8
	ret
end toggle_stepping

	.section .note.GNU-stack, "", @progbits
