/* What a hook finds in the registers and on the stack. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

#include "arch/x86_64/registers.h"
#include "libmcount/shared.h"

/* An instruction's operand, modulo 2^32. */
typedef uint32_t __attribute__((aligned(1), may_alias)) distance;

static inline uintptr_t hook_stack_pointer(const struct hook_registers *registers)
{
	return registers->general[GPR_RSP];
}

/* Where the hook returns to. */
static inline uintptr_t hook_site(const struct hook_registers *registers)
{
	return ((const uintptr_t *)hook_stack_pointer(registers))[-1];
}

/* What the stub has pushed for the hook. */
static inline uintptr_t *hook_argument(const struct hook_registers *registers)
{
	return (uintptr_t *)hook_stack_pointer(registers) - 2;
}

/* The registers as they will be once the stub has dropped a word. */
static inline struct hook_registers without_top_word(const struct hook_registers *registers)
{
	struct hook_registers later = *registers;

	later.general[GPR_RSP] += GPR_SIZE;
	return later;
}

static inline long hook_syscall_number(const struct hook_registers *registers)
{
	return (long)registers->general[GPR_RAX];
}

static inline uintptr_t hook_first_argument(const struct hook_registers *registers)
{
	return registers->general[GPR_RDI];
}

static inline uintptr_t hook_second_argument(const struct hook_registers *registers)
{
	return registers->general[GPR_RSI];
}

static inline uintptr_t hook_third_argument(const struct hook_registers *registers)
{
	return registers->general[GPR_RDX];
}

/* Where the thread goes on after a signal. */
static inline uintptr_t *context_address(ucontext_t *context)
{
	return (uintptr_t *)&context->uc_mcontext.gregs[REG_RIP];
}

uintptr_t *slot_by_rule(enum slot_rule rule, const struct hook_registers *registers);

/* True if the function at this address only returns, and a jump to the hook fits in its place. */
bool can_hook_empty_function(uintptr_t address, uintptr_t hook);
/* The caller makes the code writable. */
void write_jump(uintptr_t address, uintptr_t target);
