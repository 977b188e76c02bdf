/*
 * The hooks' fast paths. Each keeps every register but the flags. Whatever is out of the ordinary
 * goes to libmcount/hooks.c, which starts afresh: nothing is changed until the record is written.
 */
#include "arch/x86_64/runtime/macros.h"
#include "libmcount/layout.h"
#include "libmcount/record_word.h"

#define SAVED (7 * 8)

/* saved_register_index in registers.h knows this order. */
.macro enter
	save rax, rcx, rdx, rsi, rdi, r8, r9
.endm

.macro unsave
	restore r9, r8, rdi, rsi, rdx, rcx, rax
.endm

/* Returns, but lets the code below go on with the registers saved. */
.macro return how=ret
	.cfi_remember_state
	unsave
	\how
	.cfi_restore_state
.endm

/* Finds the edge for the site in rcx and the key in rdx, and leaves it in rsi. */
.macro find_edge missing
	imul $EDGE_HASH_FACTOR, %ecx, %eax
	add %edx, %eax
	imul $EDGE_HASH_FACTOR, %eax, %eax
	shr $32 - EDGE_BUCKET_BITS, %eax
	lea edge_buckets - EDGE_NEXT(%rip), %rsi	/* a bucket serves as the link before the first */
	lea (%rsi, %rax, 8), %rsi
1:	mov EDGE_NEXT(%rsi), %rsi
	test %rsi, %rsi
	jz \missing
	cmp %rcx, EDGE_SITE(%rsi)
	jne 1b
	cmp %rdx, EDGE_KEY(%rsi)
	jne 1b
.endm

/*
 * Appends a record for the edge in rsi and the slot in rdi. A signal handler that appends first
 * makes this fail, so the bases that were read are those in force: see libmcount/ring.c.
 */
.macro append kind, failed, with_values=0
	mov own_writer@gottpoff(%rip), %rcx
	mov process_generation(%rip), %rax
	cmp %fs:WRITER_FAST_GENERATION(%rcx), %rax
	jne \failed
.if \with_values
	mov $\kind - WORD_ENTRY, %edx
	call put_values
	test %r8, %r8
	jz \failed
.else
	mov %fs:WRITER_HEAD(%rcx), %r8
.endif

	sub %fs:WRITER_SLOT_BASE(%rcx), %rdi
	test $~(WORD_FIELD_SPAN - 8), %rdi
	jnz \failed
	shl $WORD_SLOT_SHIFT - WORD_UNIT_SHIFT, %rdi
	or EDGE_WORD(%rsi), %rdi
	bts $WORD_KIND_SHIFT + \kind - 1, %rdi
	xor %eax, %eax
	test %r8, %fs:WRITER_SIZE(%rcx)
	setnz %al
	or %rax, %rdi

	testb $1, %fs:WRITER_SKIPS_CLOCK(%rcx)
	jnz .Ltimed\@
	rdtsc
	shl $32, %rdx
	or %rdx, %rax
	sub %fs:WRITER_CLOCK_BASE(%rcx), %rax
	cmp $WORD_FIELD_SPAN, %rax
	jae \failed
	shr $WORD_UNIT_SHIFT, %eax
	lea (%rdi, %rax, 2), %rdi
.Ltimed\@:

	mov %r8, %rdx
	and %fs:WRITER_MASK(%rcx), %rdx
	shl $3, %rdx
	add %fs:WRITER_WORDS(%rcx), %rdx
	mov (%rdx), %rax
	mov %eax, %r9d
	xor %edi, %r9d
	test $1, %r9b
	jz \failed			/* written in this lap already */
	mov %r8, %r9
	sub %fs:WRITER_TAIL(%rcx), %r9
	cmp %fs:WRITER_SIZE(%rcx), %r9
	jae \failed			/* not yet read */
	cmpxchg %rdi, (%rdx)
	jne \failed
	inc %r8
	mov %r8, %fs:WRITER_HEAD(%rcx)
	prefetchw 512(%rdx)
.endm

/* Counts a call of the edge in rsi. */
.macro count failed
	mov own_writer@gottpoff(%rip), %rcx
	mov process_generation(%rip), %rax
	cmp %fs:WRITER_FAST_GENERATION(%rcx), %rax
	jne \failed
	mov EDGE_WORD(%rsi), %rax
	shr $WORD_DEFINITION_SHIFT, %rax
	cmp %fs:WRITER_SIZE(%rcx), %rax
	jae \failed
	add %fs:WRITER_SIZE(%rcx), %rax
	mov %fs:WRITER_WORDS(%rcx), %rdx
	incq (%rdx, %rax, 8)
.endm

/* Goes on if the hook was called by a sleeper: see libmcount/unhooking.h. */
.macro doze awake
	save rax, rcx
	mov 16(%rsp), %eax
	and $(SLEEPER_SITES - 1) * 8, %eax
	lea sleeper_sites(%rip), %rcx
	mov (%rcx, %rax), %rax
	cmp 16(%rsp), %rax
	restore rcx, rax
	jne \awake
	save rax
	mov dozed_calls@gottpoff(%rip), %rax
	incw %fs:(%rax)
	restore rax
	jz \awake			/* now and then, so that the slow path gets to run */
.endm

/* An entry hook for a function whose return address is at `offset(base)`. */
.macro entry_hook offset, base, slow_path, how=ret
	cmpq $0, hook_holds(%rip)
	je .Ldoze\@
.Lawake\@:
	enter
	mov SAVED(%rsp), %rcx
	lea \offset(\base), %rdi
	mov (%rdi), %rdx
	lea return_thunks(%rip), %rsi
	mov %rdx, %rax
	sub %rsi, %rax
	cmp $MAX_EDGES << STUB_SHIFT, %rax
	jb 7f
6:	find_edge 8f
	testb $DETOUR_ENTRY, EDGE_DETOURS(%rsi)
	jnz 9f
	append WORD_ENTRY, 8f
5:	mov EDGE_THUNK(%rsi), %rax
	mov %rax, \offset(\base)
	return "\how"

9:	testb $DETOUR_QUICK_COUNT, EDGE_DETOURS(%rsi)
	jz 4f
	count 8f
	mov EDGE_THUNK(%rsi), %rax
	test %rax, %rax
	cmovz (%rdi), %rax
	mov %rax, (%rdi)
	return "\how"

4:	testb $DETOUR_QUICK_ENTRY, EDGE_DETOURS(%rsi)
	jz 8f
	append WORD_ENTRY, 8f, with_values=1
	jmp 5b

	/* A tail call goes on where the function that made it would have. */
7:	cmpb $0, settings + SETTINGS_COUNTS_IN_PLACE(%rip)
	jne 6b				/* see remember_tail_call */
	lea edges(%rip), %rsi
	lea (%rsi, %rax, 1 << (EDGE_SHIFT - STUB_SHIFT)), %rsi
	mov EDGE_JUMP(%rsi), %rdx
	bts $KEY_TAIL_BIT, %rdx
	testb $DETOUR_EXIT, EDGE_DETOURS(%rsi)
	jz 6b

8:	unsave
	call_with_registers \slow_path
	\how

.Ldoze\@:
	doze .Lawake\@
	\how
.endm

	.text

/* -pg: called after the prologue. */
function mcount
	entry_hook 8, %rbp, hook_after_prologue
end mcount
	.globl _mcount
	.set _mcount, mcount

/* -pg -mfentry: called before it. */
function __fentry__
	entry_hook SAVED+8, %rsp, hook_before_prologue
end __fentry__

/* Called by a library call stub, on the way to the real function. */
	.hidden library_hook
function library_hook
	entry_hook SAVED+8, %rsp, hook_library_call, "jmp return_to_stub"
end library_hook

/* Leaves the function's address in the red zone, as the stub has no register to spare. */
	.hidden return_to_stub
function return_to_stub
	save rax, rax, rcx
	mov 24(%rsp), %rax
	lea library_stubs + STUB_CALL_SIZE(%rip), %rcx
	sub %rcx, %rax
	shr $STUB_SHIFT, %eax
	lea library_got_entries(%rip), %rcx
	mov (%rcx, %rax, 8), %rax
	mov (%rax), %rax
	mov %rax, 16(%rsp)
	restore rcx, rax
	add $8, %rsp
	.cfi_adjust_cfa_offset -8
	ret
end return_to_stub

/* Called by a return thunk, which so puts its own address in the function's slot. */
	.hidden exit_hook
function exit_hook
	cmpb $0, settings + SETTINGS_COUNTS_IN_PLACE(%rip)
	jne 7f
	enter
	lea SAVED(%rsp), %rdi
	mov (%rdi), %rax
	lea return_thunks + STUB_CALL_SIZE(%rip), %rsi
	sub %rsi, %rax
	lea edges(%rip), %rsi
	lea (%rsi, %rax, 1 << (EDGE_SHIFT - STUB_SHIFT)), %rsi
	testb $DETOUR_EXIT, EDGE_DETOURS(%rsi)
	jnz 9f
	append WORD_EXIT, 8f
	return
9:	testb $DETOUR_QUICK_EXIT, EDGE_DETOURS(%rsi)
	jz 8f
	append WORD_EXIT, 8f, with_values=1
	return
8:	unsave
	call_with_registers hook_return
7:	ret
end exit_hook

/* -finstrument-functions: rdi is the function and rsi its return address. */
function __cyg_profile_func_enter
	enter
	cmpb $0, settings + SETTINGS_COUNTS_IN_PLACE(%rip)
	jne 8f
	mov SAVED(%rsp), %rcx
	mov %rsi, %rdx
	find_edge 8f
	lea SAVED + 8(%rsp), %rdi
	append WORD_ENTRY, 8f
	return
8:	unsave
	call_with_registers hook_paired_entry
	ret
end __cyg_profile_func_enter

function __cyg_profile_func_exit
	cmpb $0, settings + SETTINGS_COUNTS_IN_PLACE(%rip)
	jne 7f
	enter
	mov %rdi, %rcx
	xor %edx, %edx
	cmp SAVED(%rsp), %rsi
	sete %dl
	add $KEY_PAIRED_EXIT, %edx
	find_edge 8f
	lea SAVED + 8(%rsp), %rdi
	append WORD_EXIT, 8f
	return
8:	unsave
	call_with_registers hook_paired_exit
7:	ret
end __cyg_profile_func_exit

	.section .note.GNU-stack, "", @progbits
