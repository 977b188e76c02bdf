/*
 * Loading every library takes longer than recording a short program. So the Makefile links
 * ftr with a stub for each function of most, which loads its library when it is first called.
 */
#pragma once

/* clang-format off */
#ifdef __ASSEMBLER__
.macro late library, name
	.local .L\name\()_address
	.comm .L\name\()_address, 8, 8
	.pushsection .rodata
.L\name\()_names:
	.asciz "\library", "\name"
	.popsection

	.weak \name
	.hidden \name
	.type \name, @function
\name:
	mov .L\name\()_address(%rip), %r11
	test %r11, %r11
	jz 1f
	jmp *%r11
1:	lea .L\name\()_address(%rip), %r10
	lea .L\name\()_names(%rip), %r11
	jmp bind_and_call
.endm

	.section .note.GNU-stack, "", @progbits
	.text

/* Keeps the arguments, and the count of vector arguments in rax. */
bind_and_call:
.irp register, rax, rdi, rsi, rdx, rcx, r8, r9
	push %\register
.endr
	sub $8 * 16, %rsp
.irp number, 0, 1, 2, 3, 4, 5, 6, 7
	movups %xmm\number, \number * 16(%rsp)
.endr
	mov %r10, %rdi
	mov %r11, %rsi
	call bind_late
	mov %rax, %r11
.irp number, 0, 1, 2, 3, 4, 5, 6, 7
	movups \number * 16(%rsp), %xmm\number
.endr
	add $8 * 16, %rsp
.irp register, r9, r8, rcx, rdx, rsi, rdi, rax
	pop %\register
.endr
	jmp *%r11
#endif
		/* clang-format on */
