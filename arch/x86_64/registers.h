/* The registers that a hook saves before it calls C, in the order that hooks.S pushes them. */
#pragma once

#include <stdint.h>

/* Numbered as in DWARF. */
enum general_register {
	GPR_RAX,
	GPR_RDX,
	GPR_RCX,
	GPR_RBX,
	GPR_RSI,
	GPR_RDI,
	GPR_RBP,
	GPR_RSP,
	GPR_R8,
	GPR_R9,
	GPR_R10,
	GPR_R11,
	GPR_R12,
	GPR_R13,
	GPR_R14,
	GPR_R15,
	GPR_COUNT,
};

/* What a push or a pop moves. It is signed, for sums with offsets into the stack. */
#define GPR_SIZE 8

/* That word is the return address of put_values. */
#define REGISTER_NOT_SAVED 1

/* Where put_values finds a register that it or its hook has saved, in words above the lowest. */
static inline unsigned int saved_register_index(unsigned int number)
{
	static const uint8_t pushes[GPR_COUNT] = {
		[GPR_RAX] = 1, [GPR_RCX] = 2, [GPR_RDX] = 3, [GPR_RSI] = 4,
		[GPR_RDI] = 5, [GPR_R8] = 6,  [GPR_R9] = 8,
	};
	unsigned int push = pushes[number % GPR_COUNT];

	return push ? 8 - push : REGISTER_NOT_SAVED;
}

/*
 * As they were in the traced code, just before it called the hook. Vector and x87 registers are not
 * here: libmcount never uses them, so they still hold the program's values.
 */
struct hook_registers {
	uint64_t general[GPR_COUNT];
};
