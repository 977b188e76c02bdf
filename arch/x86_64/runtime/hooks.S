/*
 * The hooks' fast paths. A stub pushes an argument (libmcount/layout.h) and jumps here, and the hook
 * drops it and returns. Each keeps every register but the flags. Whatever is out of the ordinary
 * goes to libmcount/hooks.c, which starts afresh.
 */
#include "arch/x86_64/runtime/append.h"
#include "arch/x86_64/runtime/macros.h"

/* From the stack pointer, while the registers are saved. */
#define ARGUMENT (6 * 8)
#define RETURN (ARGUMENT + 8)
#define ABOVE (RETURN + 8)

.macro hook name
	.hidden \name
	function \name
	.cfi_def_cfa_offset 16
.endm

/* saved_register_index in registers.h knows this order. */
.macro enter
	save rax, rcx, rdx, rsi, rdi, r8
.endm

.macro unsave
	restore r8, rdi, rsi, rdx, rcx, rax
.endm

/* add $8, %rsp, with the rule a byte early: see move_stack. */
.macro drop_argument
	.byte 0x48
	.cfi_adjust_cfa_offset -8
	.byte 0x83, 0xc4, 8
.endm

/* The code below it goes on with a frame of this size. */
.macro leave_hook frame
	drop_argument
	ret
	go_on_with_frame \frame
.endm

.macro return
	unsave
	leave_hook ABOVE
.endm

.macro run_in_c function
	call_with_registers \function, 0, 1
	jmp leave_after_c
.endm

/* Leaves in r8 the address of the hook's file, less that of `modules`, which it leaves in rax. */
.macro find_module argument
	mov \argument, %r8d
	shr $ARGUMENT_SITE_BITS, %r8d
	shl $MODULE_SHIFT, %r8d
	lea modules(%rip), %rax
.endm

/* Writes the caller word for the return address in `place`. See libmcount/callers.h. */
.macro put_caller place, foreign, back, failed
	find_module ARGUMENT(%rsp)
	mov \place, %rdx
	sub MODULE_START(%rax, %r8), %rdx
	cmp MODULE_SIZE(%rax, %r8), %rdx
	jae \foreign
	add MODULE_LOCATION(%rax, %r8), %rdx
\back:
	shl $WORD_VALUE_SHIFT, %rdx
	xor %eax, %eax
	put_word WORD_CALLER, %r8, \failed
.endm

/* The rest of put_caller, which goes out of the usual way. */
.macro foreign_caller place, foreign, back, failed
\foreign:
	mov \place, %rdx
	mov %edx, %eax
	and $FOREIGN_RETURNS - 1, %eax
	lea foreign_returns(%rip), %r8
	bts $CALLER_FOREIGN_BIT, %rdx
	cmp (%r8, %rax, 8), %rdx
	je \back
	jmp \failed
.endm

/* Leaves the position in rdi, after any values. `mode` is plain, quick or untimed. */
.macro begin_record kind, mode, failed
.ifc \mode, quick
	mov $\kind - WORD_ENTRY, %edx
	call put_values
	test %rdi, %rdi
	jz \failed
.else
	mov %fs:WRITER_HEAD(%rcx), %rdi
.endif
.endm

.macro take_time mode, failed
.ifc \mode, untimed
	xor %edx, %edx
.else
	read_clock \failed
.endif
.endm

/* These two write a record for the site in esi, and return. */
.macro record_entry mode, failed, slot, place
	begin_record WORD_ENTRY, \mode, \failed
	put_caller \place, .Lforeign\@, .Lback\@, \failed
	take_time \mode, \failed
	lea \slot, %rax
	put_call WORD_ENTRY, \failed
	return
	foreign_caller \place, .Lforeign\@, .Lback\@, \failed
.endm

.macro record_exit mode, failed, slot, place
	begin_record WORD_EXIT, \mode, \failed
	take_time \mode, \failed
.ifb \slot
	mov ARGUMENT(%rsp), %eax
	shr $ARGUMENT_SITE_BITS, %eax
	lea RETURN(%rsp, %rax), %rax
	cmp %fs:WRITER_PENDING_SLOT(%rcx), %rax
	jae \failed
.else
	lea \slot, %rax
.endif
	put_call WORD_EXIT, \failed
	return
.endm

/* With the registers saved and the site in esi. It may be given up at `slow`. */
.macro record what, mode, slow, slow_path, slot, place
	find_writer WRITER_TIMED_GENERATION, .Luntimed\@
	record_\what \mode, \slow, "\slot", "\place"
.Luntimed\@:
.ifc \mode, plain
	find_writer WRITER_UNTIMED_GENERATION, \slow
	record_\what untimed, \slow, "\slot", "\place"
.endif
\slow:
	unsave
	run_in_c \slow_path
.endm

.macro plain_hook name, what, mode, slow_path, slot
hook \name
	enter
	mov ARGUMENT(%rsp), %esi
	record \what, \mode, .Lslow\@, \slow_path, "\slot", "\slot"
end \name
.endm

.macro general_hook name, function
hook \name
	run_in_c \function
end \name
.endm

	.text

plain_hook entry_hook, entry, plain, hook_entry, ABOVE(%rsp)
plain_hook quick_entry_hook, entry, quick, hook_entry, ABOVE(%rsp)
plain_hook framed_entry_hook, entry, plain, hook_entry, 8(%rbp)
plain_hook quick_framed_entry_hook, entry, quick, hook_entry, 8(%rbp)
plain_hook exit_hook, exit, plain, hook_exit
plain_hook quick_exit_hook, exit, quick, hook_exit

general_hook general_entry_hook, hook_entry
general_hook open_entry_hook, hook_open_entry
general_hook general_exit_hook, hook_exit
general_hook general_tail_hook, hook_tail
general_hook syscall_hook, hook_syscall

/* LeakSanitizer would take the copies of registers that a hook leaves behind for references. */
hook leave_after_c
	cmpb $0, scrubs_stack(%rip)
	je 1f
	save rcx
	mov $-SCRUBBED_BYTES / 8, %rcx
2:	movq $0, (%rsp, %rcx, 8)
	inc %rcx
	jnz 2b
	restore rcx
	movq $0, -8(%rsp)
1:	leave_hook 16
end leave_after_c

/* In place of a site, its argument has the low bits of the address that it stands at. */
hook watched_return_hook
	save rax, rcx
	movzwl 16(%rsp), %eax
	lea watched_returns(%rip), %rcx
	cmpb $0, (%rcx, %rax)
	restore rcx, rax
	movq $0, -8(%rsp)		/* see leave_after_c */
	movq $0, -16(%rsp)
	jne 1f
	leave_hook 16
1:	movw $SITE_ANY_RETURN, (%rsp)
	jmp exit_hook
end watched_return_hook

/* Jumps if the address at that distance from the stack pointer lies outside the hook's file. */
.macro if_foreign place, target
	save rax, r8
	find_module 16(%rsp)
	add %rax, %r8
	mov 16 + \place(%rsp), %rax
	sub MODULE_START(%r8), %rax
	cmp MODULE_SIZE(%r8), %rax
	restore r8, rax
	movq $0, -8(%rsp)		/* see leave_after_c */
	movq $0, -16(%rsp)
	jae \target
.endm

hook open_tail_hook
	if_foreign 16, general_tail_hook
	save rax, rcx
	movzwl 32(%rsp), %eax
	lea watched_returns(%rip), %rcx
	cmpb $0, (%rcx, %rax)
	jne 1f
	movb $1, (%rcx, %rax)
1:	restore rcx, rax
	testl $ARGUMENT_SITE, (%rsp)	/* see hook_tail */
	jnz tail_hook
	movq $0, -8(%rsp)
	movq $0, -16(%rsp)
	leave_hook 16
end open_tail_hook

hook tail_hook
	enter
	find_writer WRITER_TIMED_GENERATION, 2f
1:	mov %fs:WRITER_HEAD(%rcx), %rdi
	xor %edx, %edx
	xor %esi, %esi
	lea ABOVE(%rsp), %rax
	put_call WORD_TAIL, 3f
	return
2:	find_writer WRITER_UNTIMED_GENERATION, 3f
	jmp 1b
3:	unsave
	run_in_c hook_tail
end tail_hook

/* The pointer lies above the return address. Most lead to the hook's own file. */
.macro pointer_hook name, function
hook \name
	if_foreign 16, 1f
	leave_hook 16
1:	run_in_c \function
end \name
.endm

pointer_hook pointer_call_hook, hook_pointer_call
pointer_hook pointer_jump_hook, hook_pointer_jump

/* From the key in rax to its site in esi. See libmcount/paired.h. */
.macro find_paired_site missing
	movzwl %ax, %ecx
	lea paired_sites(%rip), %rsi
	shl $ARGUMENT_SITE_BITS, %rax
	xor (%rsi, %rcx, 8), %rax
	cmp $ARGUMENT_SITE, %rax
	ja \missing
	mov %eax, %esi
.endm

/* -finstrument-functions: rdi is the function and rsi its return address. */
hook paired_entry_hook
	enter
	mov RETURN(%rsp), %rax
	shr $PAIRED_KEY_SHIFT, %rax
	find_paired_site .Lpaired_entry_slow
	record entry, plain, .Lpaired_entry_slow, hook_paired_entry, ABOVE(%rsp), 16(%rsp)
end paired_entry_hook

hook paired_exit_hook
	enter
	xor %eax, %eax
	cmp RETURN(%rsp), %rsi
	sete %al
	shr $PAIRED_KEY_SHIFT, %rdi
	add %rdi, %rax
	find_paired_site .Lpaired_exit_slow
	record exit, plain, .Lpaired_exit_slow, hook_paired_exit, ABOVE(%rsp)
end paired_exit_hook

/* The compiler's own calls arrive at these only from code that has not been patched. */
.macro unpatched name, target
function \name
	push $0
	.cfi_adjust_cfa_offset 8
	jmp \target
end \name
.endm

general_hook unpatched_mcount, hook_unpatched_mcount
general_hook unpatched_fentry, hook_unpatched_fentry

unpatched mcount, unpatched_mcount
unpatched _mcount, unpatched_mcount
unpatched __fentry__, unpatched_fentry
unpatched __cyg_profile_func_enter, paired_entry_hook
unpatched __cyg_profile_func_exit, paired_exit_hook

/* The loader's _dl_debug_state jumps here. */
	.hidden loader_hook
function loader_hook
	call_with_registers hook_loader
	ret
end loader_hook

/* Goes on to the function in r11, by a jump or by a call: see libmcount/wrapped_calls.h. */
hook last_tail_hook
	if_foreign 8, wrapped_call_hook
	jmp 1f
wrapped_call_hook:
	call_with_registers hook_wrapping, 0, 1
	cmpq $0, (%rsp)
	jne 2f
1:	drop_argument
	jmp *%r11
	go_on_with_frame 16
2:	mov %rbp, (%rsp)
	.cfi_offset %rbp, -16
	mov %rsp, %rbp
	.cfi_def_cfa_register %rbp
	.set word, STACK_ARGUMENT_WORDS
.rept STACK_ARGUMENT_WORDS
	push 8 + 8 * word(%rbp)
	.set word, word - 1
.endr
	call *%r11
	leave
	.cfi_def_cfa %rsp, 8
	.cfi_restore %rbp
	push $SITE_ANY_RETURN
	.cfi_adjust_cfa_offset 8
	jmp exit_hook
end last_tail_hook

/* By enum hook_kind. */
	.section .data.rel.ro, "aw"
	.hidden hook_table
	.globl hook_table
	.balign 8
hook_table:
	.quad 0
	.quad entry_hook, quick_entry_hook, general_entry_hook
	.quad framed_entry_hook, quick_framed_entry_hook, general_entry_hook, open_entry_hook
	.quad exit_hook, quick_exit_hook, general_exit_hook, watched_return_hook
	.quad tail_hook, open_tail_hook, general_tail_hook
	.quad pointer_call_hook, pointer_jump_hook, paired_entry_hook, paired_exit_hook
	.quad syscall_hook, last_tail_hook, wrapped_call_hook

	.section .note.GNU-stack, "", @progbits
