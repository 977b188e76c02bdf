/* The emptiest traced call there can be, for libmcount/calibration.c. */
#include "arch/x86_64/runtime/macros.h"

	.text
	.hidden call_empty_function, empty_function, empty_function_site, empty_function_return
	.globl empty_function_site, empty_function_return

function empty_function
	call __fentry__
empty_function_site:
	ret
end empty_function

/* As many times as edi says. */
function call_empty_function
1:	call empty_function
empty_function_return:
	dec %edi
	jnz 1b
	ret
end call_empty_function

	.section .note.GNU-stack, "", @progbits
