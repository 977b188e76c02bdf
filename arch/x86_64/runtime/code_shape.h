/* Tells from the instructions around a hook or a return address what kind of call this is. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "arch/x86_64/registers.h"

/* Where a function keeps the return address that it will use. */
enum slot_rule {
	SLOT_ABOVE_FRAME, /* above the saved frame pointer */
	SLOT_BELOW_R10,   /* the prologue realigned the stack, and that is only a copy */
	SLOT_BELOW_R13,
	SLOT_ON_TOP, /* the hook came first */
	SLOT_UNDER_STATIC_CHAIN,
};

static inline uintptr_t hook_stack_pointer(const struct hook_registers *registers)
{
	return registers->general[GPR_RSP];
}

/* Where the hook returns to. */
static inline uintptr_t hook_site(const struct hook_registers *registers)
{
	return ((const uintptr_t *)hook_stack_pointer(registers))[-1];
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

uintptr_t *slot_by_rule(enum slot_rule rule, const struct hook_registers *registers);
/* Slow: it reads the code. */
enum slot_rule slot_rule_after_prologue(const struct hook_registers *registers);
enum slot_rule slot_rule_before_prologue(const struct hook_registers *registers);

/* Both take any address. */
bool follows_a_call(uintptr_t return_address);
bool returns_from_signal(uintptr_t return_address);
