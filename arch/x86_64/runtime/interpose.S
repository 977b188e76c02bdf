/* The stand-ins for libc functions that C cannot wrap. */
#include "arch/x86_64/runtime/macros.h"

	.text

/* Each calls a function of ours, and jumps to its result: the real one sees no frame of ours. */
.irp name, dl_iterate_phdr, longjmp, _longjmp, siglongjmp, __longjmp_chk, \
	makecontext, syscall
function \name
	call 1f
	jmp *%r11
	.cfi_endproc
	.cfi_startproc
1:	call_with_registers before_\name, 1
	ret
end \name
.endr

/* The child overwrites the stack that it borrows, so the return address waits elsewhere. */
function vfork
	mov (%rsp), %rdi
	save rax
	call before_vfork
	restore rcx, rcx
	.cfi_undefined %rip
	call *%rax
	save rax, rax
	mov %eax, %edi
	call after_vfork
	mov %rax, 8(%rsp)
	.cfi_restore %rip
	restore rax
	ret
end vfork

	.section .note.GNU-stack, "", @progbits
