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
 * Writes the record for the edge in rsi at the position in rdi, with the clock's offset in rdx. The
 * bases must be read after the position: a signal handler that changes them then makes this fail.
 */
.macro put_call kind, slot, failed
	lea \slot, %rax
	sub %fs:WRITER_SLOT_BASE(%rcx), %rax
	test $~(WORD_SLOT_SPAN - 8), %rax
	jnz \failed
	add EDGE_WORD(%rsi), %rdx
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

/* These append a record for the edge in rsi. They change rax, rcx, rdx, rdi and r8. */
.macro append kind, slot, failed
	find_writer WRITER_TIMED_GENERATION, \failed
	mov %fs:WRITER_HEAD(%rcx), %rdi
	read_clock \failed
	put_call \kind, \slot, \failed
.endm

.macro append_untimed kind, slot, failed
	find_writer WRITER_UNTIMED_GENERATION, \failed
	mov %fs:WRITER_HEAD(%rcx), %rdi
	xor %edx, %edx
	put_call \kind, \slot, \failed
.endm

.macro append_with_values kind, slot, failed
	find_writer WRITER_TIMED_GENERATION, \failed
	mov $\kind - WORD_ENTRY, %edx
	call put_values
	test %rdi, %rdi
	jz \failed
	read_clock \failed
	put_call \kind, \slot, \failed
.endm

/* Counts a call of the edge in rsi. */
.macro count failed
	find_writer WRITER_UNTIMED_GENERATION, \failed
	mov EDGE_WORD(%rsi), %rax
	shr $WORD_DEFINITION_SHIFT, %rax
	cmp %fs:WRITER_SIZE(%rcx), %rax
	jae \failed
	add %fs:WRITER_SIZE(%rcx), %rax
	add %fs:WRITER_FIRST_WORD(%rcx), %rax
	incq (, %rax, 8)
.endm
#endif
	    /* clang-format on */
