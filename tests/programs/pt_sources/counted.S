/* Without libc, so that all of it is known: 3003 + 2 instructions in _start, and 2000 in leaf. */
	.globl _start
	.type _start, @function
_start:
	mov $1000, %ebx
1:	call leaf
	dec %ebx
	jnz 1b
	mov $60, %eax
	mov $7, %edi
#ifdef CRASH
	nop
	mov %eax, (%rbx)
#endif
	nop
	syscall
	.size _start, . - _start

	.type leaf, @function
leaf:
	nop
	ret
	.size leaf, . - leaf

	.section .note.GNU-stack, "", @progbits
