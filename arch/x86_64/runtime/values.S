/* The fast paths' way to write the values of a call. See libmcount/quick_payload.h. */
#include "arch/x86_64/runtime/macros.h"
#include "libmcount/layout.h"
#include "libmcount/record_word.h"

/* The hook's saved registers lie above two of ours and the return address. */
#define HOOK_REGISTERS (3 * 8)

	.text

/*
 * Takes the edge in rsi, the writer's offset in rcx, and in edx 1 for an exit or 0. Leaves in r8
 * the position that follows the values, or 0 to leave them to the slow path. Besides, it changes
 * only rax, rdx and r9.
 */
	.hidden put_values
function put_values
	save rsi, rdi
	xor %r9d, %r9d
	lea edges(%rip), %rax
	sub %rax, %rsi
	shr $EDGE_SHIFT - 1, %rsi
	add %rdx, %rsi
	lea quick_values(%rip), %rax
	mov (%rax, %rsi, 8), %rsi
	test %rsi, %rsi
	jz 6f
	mov %fs:WRITER_HEAD(%rcx), %r8
	movabs $WORD_PAYLOAD << WORD_KIND_SHIFT | PAYLOAD_FIRST << WORD_DETAIL_SHIFT, %rdi

1:	mov %esi, %eax
	and $QUICK_REGISTER, %eax
	mov HOOK_REGISTERS(%rsp, %rax, 8), %rax
	test $QUICK_IS_POINTER, %sil
	jz 3f
	mov %eax, %edx
	shr $REGION_SHIFT, %edx
	and $REGION_COUNT - 1, %edx
	lea file_regions(%rip), %r9
	movzbl (%r9, %rdx), %r9d
	test %r9d, %r9d
	jnz 6f
3:	mov %rax, %rdx
	shl $8, %rdx
	sar $8, %rdx
	cmp %rax, %rdx
	jne 7f
2:	shl $8, %rax
	shr $7, %rax
	or %rax, %rdi
	mov %esi, %eax
	and $QUICK_DETAIL, %eax
	shl $WORD_DETAIL_SHIFT - QUICK_DETAIL_SHIFT, %rax
	or %rax, %rdi
	xor %eax, %eax
	test %r8, %fs:WRITER_SIZE(%rcx)
	setnz %al
	or %rax, %rdi

	mov %r8, %rdx
	and %fs:WRITER_MASK(%rcx), %rdx
	shl $3, %rdx
	add %fs:WRITER_WORDS(%rcx), %rdx
	mov (%rdx), %rax
	xor %rax, %rdi
	test $1, %dil
	jz 6f				/* written in this lap already */
	xor %rax, %rdi
	sub %fs:WRITER_SIZE(%rcx), %r8
	cmp %fs:WRITER_TAIL(%rcx), %r8
	jae 6f				/* not yet read */
	add %fs:WRITER_SIZE(%rcx), %r8
	cmp %fs:WRITER_TAIL(%rcx), %r8
	jb 6f				/* a handler's words took it, and have been read */
	cmpxchg %rdi, (%rdx)
	jne 6f
	inc %r8
	mov %r8, %fs:WRITER_HEAD(%rcx)

	movabs $WORD_PAYLOAD << WORD_KIND_SHIFT, %rdi
	test %r9, %r9
	jnz 8f
	shr $8, %rsi
	jnz 1b
5:	.cfi_remember_state
	restore rdi, rsi
	ret
	.cfi_restore_state

6:	xor %r8d, %r8d
	jmp 5b

	/* The top byte is no sign. If it is wanted, it waits in r9 for a word of its own. */
7:	mov %esi, %edx
	not %edx
	test $QUICK_DETAIL, %dl
	jnz 2b
	sub $1 << QUICK_DETAIL_SHIFT, %sil
	mov %rax, %r9
	jmp 2b
8:	mov %r9, %rax
	shr $8 * WORD_PAYLOAD_BYTES, %rax
	xor %r9d, %r9d
	and $~QUICK_DETAIL, %sil
	jmp 2b
end put_values

	.section .note.GNU-stack, "", @progbits
