/* Functions whose first instruction depends on where it lies. openings.c calls them. */
#define FUNCTION(name) .globl name; .type name, @function; name:
#define END(name) .size name, . - name

	.text
/* Returns whether its argument is not 0. */
FUNCTION(test_and_branch)
	xor %eax, %eax
	test %edi, %edi
	call first_conditional
	ret
END(test_and_branch)

FUNCTION(first_conditional)
	jz 1f
	inc %eax
1:	ret
END(first_conditional)

FUNCTION(first_register_jump)
	jmp *%rdi
END(first_register_jump)

FUNCTION(first_call)
	call return_address
	lea first_call(%rip), %rdx
	sub %rdx, %rax
	ret
END(first_call)

FUNCTION(first_pointer_call)
	call *pointer(%rip)
	lea first_pointer_call(%rip), %rdx
	sub %rdx, %rax
	ret
END(first_pointer_call)

FUNCTION(return_address)
	mov (%rsp), %rax
	ret
END(return_address)

/* Returns 7 plus both arguments. */
FUNCTION(first_load)
	add seven(%rip), %rdi
	lea (%rdi, %rsi), %rax
	ret
END(first_load)

FUNCTION(first_vector_load)
	vpshufb zeros(%rip), %xmm6, %xmm7
	mov %rdi, %rax
	add %rsi, %rax
	ret
END(first_vector_load)

/* The constant starts like an operand that is relative to rip. */
FUNCTION(first_constant)
	movabs $0x1122334455667705, %rax
	ret
END(first_constant)

FUNCTION(first_fault)
	ud2
	ret
END(first_fault)

/* Takes three arguments, and then the number. */
FUNCTION(system_call)
	mov %ecx, %eax
	call first_system_call
	ret
END(system_call)

FUNCTION(first_system_call)
	syscall
	ret
END(first_system_call)

	.data
pointer: .quad return_address
seven:	.quad 7
zeros:	.zero 16

	.section .note.GNU-stack, "", @progbits
