/* Tells from the instructions around a return address what kind of call it belongs to. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "arch/x86_64/opcodes.h"

/* What these read before and after the address. */
#define BYTES_BEFORE_RETURN 7
#define BYTES_AFTER_RETURN 9

static inline size_t indirect_call_size(const uint8_t *code)
{
	unsigned int mode = code[1] >> 6;
	unsigned int base = code[1] & 7;
	bool has_index = mode != 3 && base == 4;
	size_t size = 2 + has_index;

	if (code[0] != OPCODE_INDIRECT || ((code[1] >> 3) & 7) != 2)
		return 0;
	if (mode == 2 || (mode == 0 && (has_index ? code[2] & 7 : base) == 5))
		return size + 4;
	return size + (mode == 1);
}

static inline bool follows_a_call(const uint8_t *end)
{
	for (size_t size = 2; size <= BYTES_BEFORE_RETURN; size++) {
		if (indirect_call_size(end - size) == size)
			return true;
	}
	return end[-JUMP_SIZE] == OPCODE_CALL;
}

/* mov $SYS_rt_sigreturn, %rax (or %eax); syscall */
static inline bool returns_from_signal(const uint8_t *code)
{
	static const uint8_t rest[] = {0x0f, 0, 0, 0, 0x0f, 0x05};
	bool is_wide = code[0] == 0x48 && code[1] == 0xc7 && code[2] == 0xc0;
	size_t same = 0;

	while (same < sizeof(rest) && code[(is_wide ? 3 : 1) + same] == rest[same])
		same++;
	return (is_wide || code[0] == 0xb8) && same == sizeof(rest);
}
