/* Never run: the tests write its packets by hand, and find its labels with nm. */
.macro function name
	.globl \name
	.type \name, @function
\name:
.endm

.macro end name
	.size \name, . - \name
.endm

	.text
function _start
	call main
after_main:
	syscall
after_syscall:
	syscall
end _start

function main
	nop
again:
	call leaf
after_leaf:
	jnz again
	call *%rax
after_indirect:
	ret
end main

function leaf
	nop
leaf_return:
	ret
end leaf

function outer
	call inner
after_inner:
	ret
end outer

function inner
	nop
inner_test:
	jz inner_return
	nop
inner_return:
	ret
end inner

function restorer
	syscall
end restorer

function special
	xbegin fallback
in_transaction:
	nop
at_commit:
	xend
	ptwrite %rax
fallback:
	ret
end special

	.section .note.GNU-stack, "", @progbits
