/* The emptiest traced call there can be, as patching leaves it, for libmcount/calibration.c. */
#include "arch/x86_64/runtime/macros.h"
#include "libmcount/layout.h"

	.text
	.hidden call_repeatedly

/* Calls it as many times as edi says. Signals are blocked, so no unwinder comes by. */
function call_repeatedly
1:	call 2f
	dec %edi
	jnz 1b
	ret
2:	call 3f
	jmp 4f
3:	push $SITE_ANY_RETURN
	jmp *.Lhooks(%rip)
4:	push $SITE_ANY_RETURN
	jmp *.Lhooks + 8(%rip)
end call_repeatedly

	.section .data.rel.ro, "aw"
	.balign 8
.Lhooks:
	.quad entry_hook, exit_hook

	.section .note.GNU-stack, "", @progbits
