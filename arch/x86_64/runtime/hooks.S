/*
 * The hooks' fast paths. Each keeps every register but the flags. Whatever is out of the ordinary
 * goes to libmcount/hooks.c, which starts afresh: nothing is changed until the record is written.
 */
#include "arch/x86_64/runtime/append.h"
#include "arch/x86_64/runtime/macros.h"

#define SAVED (6 * 8)

/* saved_register_index in registers.h knows this order. */
.macro enter
	save rax, rcx, rdx, rsi, rdi, r8
.endm

.macro unsave
	restore r8, rdi, rsi, rdx, rcx, rax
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
	lea edge_buckets(%rip), %rsi
	mov (%rsi, %rax, 8), %rsi
1:	test %rsi, %rsi
	jz \missing
	cmp %rcx, EDGE_SITE(%rsi)
	jne 2f
	cmp %rdx, EDGE_KEY(%rsi)
	jne 2f
.endm

/* The rest of find_edge, which goes out of the usual way. */
.macro try_next_edge
2:	mov EDGE_NEXT(%rsi), %rsi
	jmp 1b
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

/* These append a record for the edge in rsi. */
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

/* An entry hook for a function whose return address is in `slot`. */
.macro entry_hook slot, slow_path, how=ret
	cmpq $0, hook_holds(%rip)
	je .Ldoze\@
.Lawake\@:
	enter
	mov SAVED(%rsp), %rcx
	mov \slot, %rdx
	lea return_thunks(%rip), %rsi
	mov %rdx, %rax
	sub %rsi, %rax
	cmp $MAX_EDGES << STUB_SHIFT, %rax
	jb .Ltail_call\@
.Lfind\@:
	find_edge .Lslow\@
	testb $DETOUR_ENTRY, EDGE_DETOURS(%rsi)
	jnz .Ldetour\@
	append WORD_ENTRY, \slot, .Luntimed\@
.Lrecorded\@:
	mov EDGE_THUNK(%rsi), %rax
	mov %rax, \slot
	return "\how"
	try_next_edge

	/* A tail call goes on where the function that made it would have. */
.Ltail_call\@:
	cmpb $0, settings + SETTINGS_COUNTS_IN_PLACE(%rip)
	jne .Lfind\@			/* see remember_tail_call */
	lea edges(%rip), %rsi
	lea (%rsi, %rax, 1 << (EDGE_SHIFT - STUB_SHIFT)), %rsi
	mov EDGE_JUMP(%rsi), %rdx
	bts $KEY_TAIL_BIT, %rdx
	testb $DETOUR_EXIT, EDGE_DETOURS(%rsi)
	jz .Lfind\@
	jmp .Lslow\@

.Ldetour\@:
	testb $DETOUR_QUICK_COUNT, EDGE_DETOURS(%rsi)
	jz .Lvalues\@
	count .Lslow\@
	mov EDGE_THUNK(%rsi), %rax
	test %rax, %rax
	cmovz \slot, %rax
	mov %rax, \slot
	return "\how"

.Lvalues\@:
	testb $DETOUR_QUICK_ENTRY, EDGE_DETOURS(%rsi)
	jz .Lslow\@
	append_with_values WORD_ENTRY, \slot, .Lslow\@
	jmp .Lrecorded\@

.Luntimed\@:
	append_untimed WORD_ENTRY, \slot, .Lslow\@
	jmp .Lrecorded\@

.Lslow\@:
	unsave
	call_with_registers \slow_path
	\how

.Ldoze\@:
	doze .Lawake\@
	\how
.endm

/* The rest of a hook of -finstrument-functions, with the site in rcx and the key in rdx. */
.macro paired_hook kind, slow_path
	find_edge .Lslow\@
	append \kind, SAVED+8(%rsp), .Luntimed\@
	return
	try_next_edge
.Luntimed\@:
	append_untimed \kind, SAVED+8(%rsp), .Lslow\@
	return
.Lslow\@:
	unsave
	call_with_registers \slow_path
	ret
.endm

	.text

/* -pg: called after the prologue. */
function mcount
	entry_hook 8(%rbp), hook_after_prologue
end mcount
	.globl _mcount
	.set _mcount, mcount

/* -pg -mfentry: called before it. */
function __fentry__
	entry_hook SAVED+8(%rsp), hook_before_prologue
end __fentry__

/* Called by a library call stub, on the way to the real function. */
	.hidden library_hook
function library_hook
	entry_hook SAVED+8(%rsp), hook_library_call, "jmp return_to_stub"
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
	jne .Lexit_done
	enter
	mov SAVED(%rsp), %rsi
	shl $EDGE_SHIFT - STUB_SHIFT, %rsi
	add edge_bias(%rip), %rsi
	testb $DETOUR_EXIT, EDGE_DETOURS(%rsi)
	jnz .Lexit_values
	append WORD_EXIT, SAVED(%rsp), .Lexit_untimed
	return
.Lexit_values:
	testb $DETOUR_QUICK_EXIT, EDGE_DETOURS(%rsi)
	jz .Lexit_slow
	append_with_values WORD_EXIT, SAVED(%rsp), .Lexit_slow
	return
.Lexit_untimed:
	append_untimed WORD_EXIT, SAVED(%rsp), .Lexit_slow
	return
.Lexit_slow:
	unsave
	call_with_registers hook_return
.Lexit_done:
	ret
end exit_hook

/* -finstrument-functions: rdi is the function and rsi its return address. */
function __cyg_profile_func_enter
	cmpb $0, settings + SETTINGS_COUNTS_IN_PLACE(%rip)
	jne 7f
	enter
	mov SAVED(%rsp), %rcx
	mov %rsi, %rdx
	paired_hook WORD_ENTRY, hook_paired_entry
7:	call_with_registers hook_paired_entry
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
	paired_hook WORD_EXIT, hook_paired_exit
7:	ret
end __cyg_profile_func_exit

	.section .note.GNU-stack, "", @progbits
