/* The fast paths' way to write the values of a call. See arch/x86_64/quick_values.h. */
#include "arch/x86_64/runtime/append.h"
#include "arch/x86_64/runtime/macros.h"

/* r9 is saved first. Above it lie the return address, and then the hook's saved registers. */
#define PROGRAM_REGISTERS (2 * 8)

	.text

/*
 * Takes the site in esi, the writer's offset in rcx, and in edx 1 for an exit or 0. Leaves in rdi
 * the position that follows the values, or 0 to leave them to the slow path. Besides, it changes
 * only rax, rdx and r8.
 */
	.hidden put_values
function put_values
	save r9, r10, rsi
	and $ARGUMENT_SITE, %esi
	shl $SITE_SHIFT, %esi
	add sites(%rip), %rsi
	mov SITE_QUICK_VALUES(%rsi, %rdx, 8), %rsi
	mov %fs:WRITER_HEAD(%rcx), %rdi
	cmp $QUICK_NOTHING, %rsi
	jb .Lfailed
	je .Ldone
	mov $PAYLOAD_FIRST << QUICK_DETAIL_SHIFT, %r10d

.Lnext_value:
	mov %esi, %eax
	and $QUICK_REGISTER, %eax
	mov PROGRAM_REGISTERS(%rsp, %rax, 8), %r9
	test $QUICK_IS_POINTER, %sil
	jz 1f
	mov %r9d, %eax
	shr $REGION_SHIFT, %eax
	lea file_regions(%rip), %rdx
	cmpb $0, (%rdx, %rax)
	jne .Lfailed
1:	mov %r9, %rdx
	shl $WORD_VALUE_SHIFT, %rdx
	mov %rdx, %rax
	sar $WORD_VALUE_SHIFT, %rax
	cmp %rax, %r9
	jne .Ltop_byte_is_no_sign
.Llast_word:
	mov %esi, %eax
	and $QUICK_DETAIL, %eax
	or %r10d, %eax
	put_word WORD_PAYLOAD, %r8, .Lfailed
	xor %r10d, %r10d
	shr $8, %rsi
	jnz .Lnext_value
.Ldone:
	restore rsi, r10, r9
	ret
	go_on_with_frame 4*8

.Lfailed:
	xor %edi, %edi
	jmp .Ldone

	/* If that byte is wanted, it gets a word of its own. */
.Ltop_byte_is_no_sign:
	mov %esi, %eax
	not %eax
	test $QUICK_DETAIL, %al
	jnz .Llast_word
	lea (WORD_PAYLOAD_BYTES - 1) << QUICK_DETAIL_SHIFT(%r10), %eax
	put_word WORD_PAYLOAD, %r8, .Lfailed
	xor %r10d, %r10d
	and $~QUICK_DETAIL, %sil
	shr $8 * WORD_PAYLOAD_BYTES, %r9
	mov %r9, %rdx
	shl $WORD_VALUE_SHIFT, %rdx
	jmp .Llast_word
end put_values

	.section .note.GNU-stack, "", @progbits
