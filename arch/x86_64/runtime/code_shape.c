#include "arch/x86_64/runtime/code_shape.h"

#include "arch/x86_64/opcodes.h"
#include "libmcount/strings.h"

uintptr_t *slot_by_rule(enum slot_rule rule, const struct hook_registers *registers)
{
	const uint64_t *general = registers->general;

	switch (rule) {
	case SLOT_ABOVE_FRAME:
		return (uintptr_t *)general[GPR_RBP] + 1;
	case SLOT_BELOW_R10:
		return (uintptr_t *)general[GPR_R10] - 1;
	case SLOT_BELOW_R13:
		return (uintptr_t *)general[GPR_R13] - 1;
	case SLOT_ON_TOP:
		return (uintptr_t *)general[GPR_RSP];
	default:
		return (uintptr_t *)general[GPR_RSP] + 1;
	}
}

bool can_hook_empty_function(uintptr_t address, uintptr_t hook)
{
	const uint8_t *code = (const uint8_t *)address;
	uintptr_t reach = hook - address + INT32_MAX;

	if (same_bytes(code, endbr64, sizeof(endbr64)))
		code += sizeof(endbr64);
	/* The next function is aligned too, and the no-ops before it start in one of these ways. */
	return address % 16 == 0 && code[0] == OPCODE_RETURN && reach < UINT32_MAX - 32 &&
	       (code[1] == 0x66 || code[1] == 0x0f || code[1] == OPCODE_NOP ||
		code[1] == OPCODE_BREAKPOINT);
}

void write_jump(uintptr_t address, uintptr_t target)
{
	*(uint8_t *)address = OPCODE_JUMP;
	*(distance *)(address + 1) = target - (address + JUMP_SIZE);
}
