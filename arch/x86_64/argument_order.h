/* The order in which the System V convention hands out places to arguments. */
#pragma once

#include "arch/x86_64/registers.h"
#include "utils/base/macros.h"

#define INTEGER_ARGUMENT_REGISTERS 6
#define VECTOR_ARGUMENT_REGISTERS 8
/* From the address of the return address to the first argument on the stack. */
#define STACK_ARGUMENTS_OFFSET 8

/* What the arguments so far have used. All zeros is the start of a call. */
struct argument_order {
	unsigned int integers;
	unsigned int vectors;
	uint64_t stack_bytes;
};

static inline enum general_register integer_argument_register(unsigned int index)
{
	static const uint8_t order[] = {GPR_RDI, GPR_RSI, GPR_RDX, GPR_RCX, GPR_R8, GPR_R9};

	ASSUME(index < ARRAY_SIZE(order));
	return order[index];
}

/* Takes room on the stack, and returns its distance from the return address. */
static inline uint64_t argument_order_take_stack(struct argument_order *order, uint64_t size,
						 uint64_t alignment)
{
	uint64_t start = (order->stack_bytes + alignment - 1) / alignment * alignment;

	order->stack_bytes = (start + size + 7) / 8 * 8;
	return STACK_ARGUMENTS_OFFSET + start;
}
