/* The emptiest traced call there can be, in both forms, for libmcount/calibration.c. */
#include "arch/x86_64/runtime/macros.h"
#include "libmcount/layout.h"

	.text
	.hidden plain_function, plain_site, rerouted_function, rerouted_site
	.hidden call_repeatedly, repeated_return
	.globl plain_site, rerouted_site, repeated_return

function plain_function
	call __fentry__
plain_site:
	ret
end plain_function

/* It is its own stub. Signals are blocked, so no unwinder needs a way past the hook. */
function rerouted_function
	call rerouted_fentry
rerouted_site:
	jmp *LEFT_NEXT(%rsp)
	.cfi_adjust_cfa_offset 8
	incb (%rsp)
	add $8, %rsp
	.cfi_adjust_cfa_offset -8
	ret
	.org rerouted_site + STUB_SITE, 0xcc
	.quad 0
end rerouted_function

/* Calls the function in rdi as many times as esi says. */
function call_repeatedly
1:	call *%rdi
repeated_return:
	dec %esi
	jnz 1b
	ret
end call_repeatedly

	.section .note.GNU-stack, "", @progbits
