/* See libmcount/faults.c. Outside the stubs this leaves no frame, so the handler is as untraced. */
#include "arch/x86_64/runtime/macros.h"

	.text
	.hidden fault_entry
function fault_entry
	save rdi, rsi, rdx
	call show_fault_origin
	restore rdx, rsi, rdi
	lea fault_handlers(%rip), %rcx
	mov %edi, %edi
	mov (%rcx, %rdi, 8), %rcx
	test %rax, %rax
	jnz 1f
	jmp *%rcx
1:	save rax, rdx, rdx
	call *%rcx
	.globl fault_handler_return
	.hidden fault_handler_return
fault_handler_return:
	restore rdx, rsi, rdi
	jmp resume_in_stub
end fault_entry

	.section .note.GNU-stack, "", @progbits
