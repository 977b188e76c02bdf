/* How the fast paths write into a ring. libmcount/ring.h does the same, and says why it is safe. */
#pragma once

#include "libmcount/layout.h"
#include "libmcount/record_word.h"

/* clang-format off */
#ifdef __ASSEMBLER__
/* Leaves the offset of the thread's writer in rcx, if that field of it allows the fast path. */
.macro find_writer generation, failed
	mov own_writer@gottpoff(%rip), %rcx
	mov process_generation(%rip), %rax
	cmp %fs:\generation(%rcx), %rax
	jne \failed
.endm

/*
 * Writes a word at the position in rdi, and steps past it. The word is rdx, whose low byte must be
 * zero, plus twice rax. Changes rax, rdx and `place`.
 */
.macro put_word kind, place, failed
	test %rdi, %fs:WRITER_SIZE(%rcx)
	setnz %dl
	lea \kind << WORD_KIND_SHIFT(%rdx, %rax, 2), %rdx
	mov %rdi, \place
	and %fs:WRITER_MASK(%rcx), \place
	add %fs:WRITER_FIRST_WORD(%rcx), \place
	mov (, \place, 8), %rax
	xor %rdx, %rax
	test $1, %al
	jz \failed			/* written in this lap already */
	xor %rdx, %rax
	cmp %fs:WRITER_TAIL(%rcx), %rdi
	jb \failed			/* a handler's words took it, and have been read */
	cmp %fs:WRITER_LIMIT(%rcx), %rdi
	jae \failed			/* not yet read */
	cmpxchg %rdx, (, \place, 8)
	jne \failed
	inc %rdi
	mov %rdi, %fs:WRITER_HEAD(%rcx)
	prefetchw 512(, \place, 8)
.endm

/*
 * Writes the record for the site in esi at the position in rdi, with the clock's offset in rdx and
 * the slot in rax. The bases must be read after the position: a signal handler that changes them
 * then makes this fail.
 */
.macro put_call kind, failed
	sub %fs:WRITER_SLOT_BASE(%rcx), %rax
	test $~(WORD_SLOT_SPAN - 8), %rax
	jnz \failed
	shl $WORD_SITE_SHIFT, %rsi
	add %rsi, %rdx
	put_word \kind, %r8, \failed
.endm

.macro read_clock failed
	rdtsc
	shl $32, %rdx
	or %rax, %rdx
	sub %fs:WRITER_CLOCK_BASE(%rcx), %rdx
	cmp $WORD_CLOCK_SPAN, %rdx
	jae \failed
	shl $WORD_CLOCK_SHIFT, %rdx
.endm

#endif
							/* clang-format on */
