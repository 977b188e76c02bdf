/* Bytes of the instructions that are found or written without a disassembler. */
#pragma once

#include <stdint.h>

enum opcode {
	OPCODE_NOP = 0x90,
	OPCODE_RETURN = 0xc3,
	OPCODE_BREAKPOINT = 0xcc,
	OPCODE_CALL = 0xe8,
	OPCODE_JUMP = 0xe9,
	OPCODE_SHORT_JUMP = 0xeb,
	OPCODE_INDIRECT = 0xff,
};

/* Of OPCODE_JUMP or OPCODE_CALL, with its distance. */
#define JUMP_SIZE 5
#define SHORT_JUMP_SIZE 2

/* After OPCODE_INDIRECT, with a %rip-relative operand. */
#define MODRM_JUMP 0x25

static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa};
