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

/*
 * In a signal handler, LLVM's unwinder goes by the rules of the byte before. So the rules change
 * inside the instruction, which a REX prefix makes long enough.
 */
.macro move_stack opcode, change, register
	.set number, 0
.irp name, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
.ifc \name, \register
	.byte 0x40 | (number >> 3)
	.cfi_adjust_cfa_offset \change
	.byte \opcode | (number & 7)
.endif
	.set number, number + 1
.endr
.endm

.macro save registers:vararg
.irp register, \registers
	move_stack 0x50, 8, \register
.endr
.endm

.macro restore registers:vararg
.irp register, \registers
	move_stack 0x58, -8, \register
.endr
.endm

/*
 * After a jump or a return: how far above rsp the frame starts in the code below. That too holds a
 * byte early. .cfi_restore_state would make clang's assembler lose count of the pushes.
 */
.macro go_on_with_frame size
	.cfi_def_cfa_offset \size
	int3
.endm

/*
 * Calls a C function with a struct hook_registers, and takes rax from it in r11 if asked. `pushed`
 * words lie below the return address.
 */
.macro call_with_registers target, result_to_r11=0, pushed=0
	save r15, r14, r13, r12, r11, r10, r9, r8, rsp, rbp, rdi, rsi, rbx, rcx, rdx, rax
	.cfi_rel_offset %rbx, 3 * 8
	addq $(9 + \pushed) * 8, 7 * 8(%rsp)	/* rsp as it was before the call that led here */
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
