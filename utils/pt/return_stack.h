/* The CPU's record of the latest calls, by which it writes a return as a single bit. */
#pragma once

#include <stdint.h>

#define RETURN_STACK_SIZE 64

struct return_stack {
	uint64_t addresses[RETURN_STACK_SIZE];
	uint32_t top;
	uint32_t depth;
};

static inline void return_stack_push(struct return_stack *stack, uint64_t address)
{
	stack->addresses[++stack->top % RETURN_STACK_SIZE] = address;
	stack->depth += stack->depth < RETURN_STACK_SIZE;
}

/* 0 if it is empty. */
static inline uint64_t return_stack_pop(struct return_stack *stack)
{
	if (!stack->depth)
		return 0;
	stack->depth--;
	return stack->addresses[stack->top-- % RETURN_STACK_SIZE];
}
