/* Assembler macros that keep the unwind tables true. */
#pragma once

/* clang-format off */
#ifdef __ASSEMBLER__
.macro function name
	.globl \name
	.type \name, @function
	.balign 32
\name:
	.cfi_startproc
.endm

.macro end name
	.cfi_endproc
	.size \name, . - \name
.endm

.macro save registers:vararg
.irp register, \registers
	push %\register
	.cfi_adjust_cfa_offset 8
.endr
.endm

.macro restore registers:vararg
.irp register, \registers
	pop %\register
	.cfi_adjust_cfa_offset -8
.endr
.endm

/* Calls a C function with a struct hook_registers, and takes rax from it in r11 if asked. */
.macro call_with_registers target, result_to_r11=0
	save r15, r14, r13, r12, r11, r10, r9, r8, rsp, rbp, rdi, rsi, rbx, rcx, rdx, rax
	.cfi_rel_offset %rbx, 3 * 8
	addq $9 * 8, 7 * 8(%rsp)	/* rsp as it was before the call that led here */
	mov %rsp, %rdi
	mov %rsp, %rbx
	.cfi_def_cfa_register %rbx
	and $-16, %rsp
	call \target
	mov %rbx, %rsp
	.cfi_def_cfa_register %rsp
.if \result_to_r11
	mov %rax, 11 * 8(%rsp)
.endif
	restore rax, rdx, rcx, rbx
	.cfi_restore %rbx
	restore rsi, rdi, rbp, r8, r8, r9, r10, r11, r12, r13, r14, r15
.endm
#endif
/* clang-format on */
