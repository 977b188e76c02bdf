/* Reads the program's vector and x87 registers, and leaves them and their flags as they were. */
#pragma once

#include <stdint.h>

static inline uint64_t vector_register_half(unsigned int number, unsigned int half)
{
	uint64_t halves[2] = {0};

#define READ_XMM(n)                                                        \
	case n:                                                            \
		__asm__ volatile("movups %%xmm" #n ", %0" : "=m"(halves)); \
		break

	switch (number) {
		READ_XMM(0);
		READ_XMM(1);
		READ_XMM(2);
		READ_XMM(3);
		READ_XMM(4);
		READ_XMM(5);
		READ_XMM(6);
		READ_XMM(7);
		READ_XMM(8);
		READ_XMM(9);
		READ_XMM(10);
		READ_XMM(11);
		READ_XMM(12);
		READ_XMM(13);
		READ_XMM(14);
		READ_XMM(15);
	default:
		break;
	}
#undef READ_XMM
	return halves[half & 1];
}

/* An empty register reads as a NaN. Popping it instead would raise an exception flag. */
static inline uint64_t extended_register_half(unsigned int number, unsigned int half)
{
	enum {
		TAG_EMPTY = 3,
		TOP_SHIFT = 11
	};
	struct {
		uint32_t control, status, tags, last_instruction[4];
		struct __attribute__((packed)) {
			uint64_t mantissa;
			uint16_t exponent;
		} stack[8];
	} state;

	__asm__ volatile("fnsave %0; frstor %0" : "=m"(state));
	unsigned int physical = ((state.status >> TOP_SHIFT) + number) % 8;
	if (((state.tags >> (2 * physical)) & 3) == TAG_EMPTY)
		return half ? 0x7fff : UINT64_MAX;
	return half ? state.stack[number % 8].exponent : state.stack[number % 8].mantissa;
}
