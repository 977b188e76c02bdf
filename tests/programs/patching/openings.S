/* Functions whose first bytes are hard to replace. Each takes a long and returns one. */
.macro function name, alignment=16
	.balign \alignment
	.globl \name
	.type \name, @function
\name:
	.cfi_startproc
.endm

.macro end name
	.cfi_endproc
	.size \name, . - \name
.endm

.macro grow bytes
	sub $\bytes, %rsp
	.cfi_adjust_cfa_offset \bytes
.endm

.macro shrink bytes
	add $\bytes, %rsp
	.cfi_adjust_cfa_offset -\bytes
.endm

	.data
	.balign 8
seven:	.quad 7

	.text
function increment
	lea 1(%rdi), %rax
	ret
end increment

function loads_relative
	mov seven(%rip), %rax
	add %rdi, %rax
	ret
end loads_relative

/* The distance counts from the end of the immediate. */
function compares_relative
	cmpq $7, seven(%rip)
	sete %al
	movzbl %al, %eax
	ret
end compares_relative

function starts_with_endbr64
	endbr64
	lea 2(%rdi), %rax
	ret
end starts_with_endbr64

function branches_short
	test %edi, %edi
	jz 1f
	mov $10, %eax
	ret
1:	mov $20, %eax
	ret
end branches_short

function branches_far
	test %edi, %edi
	{disp32} jnz increment
	mov $30, %eax
	ret
end branches_far

function branches_on_rcx
	mov %edi, %ecx
	jrcxz 1f
	mov $40, %eax
	ret
1:	mov $50, %eax
	ret
end branches_on_rcx

function jumps_short
	mov %edi, %edi
	jmp loads_relative
end jumps_short

/* Each of these returns 0 if its callee saw the right return address. */
.macro checks_return name, call:vararg
function \name
	push %rax
	.cfi_adjust_cfa_offset 8
	\call
1:	lea 1b(%rip), %rcx
	sub %rcx, %rax
	shrink 8
	ret
end \name
.endm

function return_address
	mov (%rsp), %rax
	ret
end return_address

	.data
teller:	.quad return_address
	.text

checks_return calls_first, call return_address
checks_return calls_through_memory, call *teller(%rip)

function calls_traced
	grow 8
	call increment
	shrink 8
	ret
end calls_traced

function calls_library
	push %rax
	.cfi_adjust_cfa_offset 8
	call *labs@GOTPCREL(%rip)
	shrink 8
	ret
end calls_library

function jumps_to_reader
	mov $1, %eax
	jmp return_address
end jumps_to_reader

/* A jump fits into the padding behind it. */
function short_and_padded
	mov %edi, %eax
	ret
end short_and_padded

function tiny
	mov %edi, %eax
	ret
end tiny

function tiny_with_pointer, 1
	mov %edi, %eax
	ret
end tiny_with_pointer

function tiny_never_named, 1
	mov %edi, %eax
	ret
end tiny_never_named

function calls_tiny_first, 1
	push %rax
	.cfi_adjust_cfa_offset 8
	call tiny
	shrink 8
	ret
end calls_tiny_first

function loops_to_start
1:	dec %rdi
	jns 1b
	mov %rdi, %rax
	ret
end loops_to_start

function loops_to_second
	xor %eax, %eax
1:	add $3, %eax
	dec %edi
	jns 1b
	ret
end loops_to_second

/* Only a table leads to its second instruction. */
function switches_to_second
	xor %eax, %eax
1:	inc %eax
	xor $1, %edi
	lea 3f(%rip), %rdx
	movslq (%rdx, %rdi, 4), %rcx
	add %rdx, %rcx
	jmp *%rcx
2:	ret
end switches_to_second

	.section .rodata
	.balign 4
3:	.long 1b - 3b, 2b - 3b
	.text

function computes_goto
	xor %eax, %eax
1:	inc %eax
	xor $1, %edi
	lea 3f(%rip), %rdx
	jmp *(%rdx, %rdi, 8)
2:	ret
end computes_goto

	.data
3:	.quad 1b, 2b
	.text

function entered_by_another
	xor %edi, %edi
1:	lea 5(%rdi), %rax
	ret
end entered_by_another

function enters_another
	add $100, %rdi
	nop
	jmp 1b
end enters_another

/* Its cold part lives on the flags and the red zone, which a hook would spoil. */
function splits
	mov %rdi, -8(%rsp)
	cmp $1, %rdi
	jbe splits.cold
1:	ret
end splits

	.section .text.unlikely, "ax"
	.type splits.cold, @function
splits.cold:
	.cfi_startproc
	setb %al
	movzbl %al, %eax
	add -8(%rsp), %rax
	jmp 1b
end splits.cold
	.text

/* Never called: it only has to be decoded. */
function uses_newer_instructions
	rdsspq %rax
	kmovq %k1, %rax
	vpternlogd $0x96, seven(%rip), %zmm1, %zmm2
	vpcmpeqb 64(%rdi, %rsi), %ymm16, %k1
	incsspq %rax
	ret
end uses_newer_instructions

	.section .note.GNU-stack, "", @progbits
