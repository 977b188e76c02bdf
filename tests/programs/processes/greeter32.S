/* A 32-bit program that greets. It has a loader, and needs no libc to link. */
	.globl _start
_start:
	mov $4, %eax /* write */
	mov $1, %ebx
	mov $greeting, %ecx
	mov $6, %edx
	int $0x80
	mov $1, %eax /* exit */
	xor %ebx, %ebx
	int $0x80

	.section .rodata
greeting:
	.ascii "hello\n"

	.section .note.GNU-stack, "", @progbits
