/*
 * libftr-return.a. gcc's -minstrument-return=call calls __return__, which no C library has.
 * ftr takes those calls out, and knows the function by its name and its size of one byte.
 */

	.text
	.globl __return__
	/* gcc calls it without the PLT even in a shared library, so each file has its own. */
	.hidden __return__
	.type __return__, @function
__return__:
	.cfi_startproc
	ret
	.cfi_endproc
	.size __return__, . - __return__

	/* A linker drops a program's marks for IBT and shadow stacks if one object lacks them. */
	.section .note.gnu.property, "a", @note
	.balign 8
	.long 4, 16, 5 /* the sizes of the name and the contents; NT_GNU_PROPERTY_TYPE_0 */
	.asciz "GNU"
	.long 0xc0000002, 4, 3, 0 /* GNU_PROPERTY_X86_FEATURE_1_AND, its size, both marks, padding */

	.section .note.GNU-stack, "", @progbits
