/*
 * The hooks' fast paths. Each keeps every register but the flags. Whatever is out of the ordinary
 * goes to libmcount/hooks.c, which starts afresh: nothing is changed until the record is written.
 */
#include "arch/x86_64/runtime/append.h"
#include "arch/x86_64/runtime/macros.h"

#define SAVED (6 * 8)
/* While they are saved, the stack pointer of the hook's caller is this much higher. */
#define CALLER (SAVED + 8)

/* saved_register_index in registers.h knows this order. */
.macro enter
	save rax, rcx, rdx, rsi, rdi, r8
.endm

.macro unsave
	restore r8, rdi, rsi, rdx, rcx, rax
.endm

/* Returns, but lets the code below go on with the registers saved. */
.macro return
	unsave
	ret
	go_on_with_frame CALLER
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

/* These two leave in rdx the way from the stub in rcx to the function. */
.macro find_rerouted_function
	lea STUB_LEAVE(%rcx), %rdx
.endm

.macro find_library_function
	lea library_stubs + LIBRARY_CALL_SIZE(%rip), %rax
	mov %rcx, %rdx
	sub %rax, %rdx
	shr $STUB_SHIFT, %edx
	lea library_got_entries(%rip), %rax
	mov (%rax, %rdx, 8), %rdx
	mov (%rdx), %rdx
	mov %rdx, CALLER + LEFT_FUNCTION(%rsp)
.endm

/* Tells the hook's stub where to go: to the opener of the edge in rsi, if that opens. */
.macro direct_stub kind
	mov SAVED(%rsp), %rcx
	find_\kind\()_function
	add $STUB_RESUME, %rcx
	mov %rcx, CALLER + LEFT_RESUME(%rsp)
	mov EDGE_THUNK(%rsi), %rax
	sub $OPENER_SIZE, %rax
	cmpb $0, EDGE_OPENS(%rsi)
	cmovne %rax, %rdx
	mov %rdx, CALLER + LEFT_NEXT(%rsp)
.endm

/* Leaves in rax how far into the thunks the address in rdx lies. "Below" means that it is one. */
.macro locate_thunk
	lea return_thunks(%rip), %rsi
	mov %rdx, %rax
	sub %rsi, %rax
	cmp $ALL_EDGES << THUNK_SHIFT, %rax
.endm

/* From that to its edge in rsi. */
.macro edge_of_thunk
	and $-(1 << THUNK_SHIFT), %eax
	lea edges(%rip), %rsi
	lea (%rsi, %rax, 1 << (EDGE_SHIFT - THUNK_SHIFT)), %rsi
.endm

/*
 * An entry hook for a function whose return address is in `slot`. If a stub calls it, `stub` is
 * `library` or `rerouted`. Hooks that may sleep are never rerouted.
 */
.macro entry_hook slot, slow_path, stub
.ifnc \stub, rerouted
	cmpq $0, hook_holds(%rip)
	je .Ldoze\@
.endif
.Lawake\@:
	enter
	mov SAVED(%rsp), %rcx
	mov \slot, %rdx
	locate_thunk
	jb .Ltail_call\@
.Lfind\@:
	find_edge .Lslow\@
	testb $DETOUR_ENTRY, EDGE_DETOURS(%rsi)
	jnz .Ldetour\@
	append WORD_ENTRY, \slot, .Luntimed\@
.Lrecorded\@:
	mov EDGE_THUNK(%rsi), %rax
.Lreplace\@:
	mov %rax, \slot
.Lleave\@:
.ifnb \stub
	direct_stub \stub
.endif
	return
	try_next_edge

	/* A tail call goes on where the function that made it would have: see key_of_return. */
.Ltail_call\@:
	cmpb $0, settings + SETTINGS_COUNTS_IN_PLACE(%rip)
	jne .Lfind\@			/* see remember_tail_call */
	edge_of_thunk
	and $MAX_EDGES << THUNK_SHIFT, %eax
	shl $KEY_PREDICTED_BIT - EDGE_BITS - THUNK_SHIFT, %rax
	bts $KEY_TAIL_BIT, %rax
	mov EDGE_JUMP(%rsi), %rdx
	or %rax, %rdx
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
	jmp .Lreplace\@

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
.Lunsaved\@:
.ifb \stub
	ret
.else
	/* The slot tells the edge. An opener that is run in vain costs only time. */
	enter
	mov \slot, %rdx
	locate_thunk
	jb 3f
	xor %eax, %eax			/* the first edge is not used */
3:	edge_of_thunk
	jmp .Lleave\@
	go_on_with_frame 8
.endif

.ifnc \stub, rerouted
.Ldoze\@:
	doze .Lawake\@
	jmp .Lunsaved\@
.endif
.endm

/* Not every unwinder knows the stubs that are made at run time, so the rules lead past them. */
.macro return_to_site
	/* rip is at *(CFA - 8) + STUB_SITE */
	.cfi_escape 0x10, 16, 5, 0x38, 0x1c, 0x06, 0x23, STUB_SITE
.endm

/* The rest of a hook of -finstrument-functions, with the site in rcx and the key in rdx. */
.macro paired_hook kind, slow_path
	find_edge .Lslow\@
	append \kind, CALLER(%rsp), .Luntimed\@
	return
	try_next_edge
.Luntimed\@:
	append_untimed \kind, CALLER(%rsp), .Lslow\@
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
	entry_hook CALLER(%rsp), hook_before_prologue
end __fentry__

/* The same two, called by the stub of a rerouted site. */
	.hidden rerouted_mcount, rerouted_fentry
function rerouted_mcount
	return_to_site
	entry_hook 8(%rbp), hook_after_prologue, rerouted
end rerouted_mcount

function rerouted_fentry
	return_to_site
	entry_hook CALLER(%rsp), hook_before_prologue, rerouted
end rerouted_fentry

/* Called by a library call stub, on the way to the real function. */
	.hidden library_hook
function library_hook
	entry_hook CALLER(%rsp), hook_library_call, library
end library_hook

/* Called by a return thunk, which so puts its own address in the function's slot. */
	.hidden exit_hook
function exit_hook
	cmpb $0, settings + SETTINGS_COUNTS_IN_PLACE(%rip)
	jne .Lexit_done
	enter
	mov SAVED(%rsp), %rsi
	shl $EDGE_SHIFT - THUNK_SHIFT, %rsi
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
