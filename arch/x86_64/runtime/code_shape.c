#include "arch/x86_64/runtime/code_shape.h"

#include "arch/x86_64/opcodes.h"
#include "libmcount/peek.h"
#include "libmcount/strings.h"

#define LONGEST_PROLOGUE 128
#define LARGEST_ALIGNMENT (1 << 20)
#define LONGEST_CALL 7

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

static bool code_is(uintptr_t address, const char *bytes, size_t size)
{
	return is_readable(address, size) && same_bytes((const void *)address, bytes, size);
}

static bool prologue_has(uintptr_t site, const char *bytes, size_t size)
{
	size_t reach = LONGEST_PROLOGUE;

	while (reach && !is_readable(site - reach, reach))
		reach /= 2;
	for (size_t back = size; back <= reach; back++) {
		if (same_bytes((const void *)(site - back), bytes, size))
			return true;
	}
	return false;
}

/* The register must lead to the original of the copy, and the code must have made that copy. */
static bool copies_slot(const struct hook_registers *registers, enum slot_rule rule,
			const char *push)
{
	const uintptr_t *copy = slot_by_rule(SLOT_ABOVE_FRAME, registers);
	const uintptr_t *original = slot_by_rule(rule, registers);
	uintptr_t distance = (uintptr_t)original - (uintptr_t)copy;

	return distance && distance <= LARGEST_ALIGNMENT &&
	       prologue_has(hook_site(registers), push, 4) &&
	       is_readable((uintptr_t)original, sizeof(*original)) && *original == *copy;
}

enum slot_rule slot_rule_after_prologue(const struct hook_registers *registers)
{
	if (copies_slot(registers, SLOT_BELOW_R10, "\x41\xff\x72\xf8")) /* push -8(%r10) */
		return SLOT_BELOW_R10;
	if (copies_slot(registers, SLOT_BELOW_R13, "\x41\xff\x75\xf8")) /* push -8(%r13) */
		return SLOT_BELOW_R13;
	return SLOT_ABOVE_FRAME;
}

enum slot_rule slot_rule_before_prologue(const struct hook_registers *registers)
{
	const uint8_t *next = (const uint8_t *)hook_site(registers);
	bool pops_r10 = next[0] == 0x41 && next[1] == 0x5a;

	return pops_r10 ? SLOT_UNDER_STATIC_CHAIN : SLOT_ON_TOP;
}

static size_t indirect_call_size(const uint8_t *code)
{
	unsigned int mode = code[1] >> 6;
	unsigned int base = code[1] & 7;
	bool has_index = mode != 3 && base == 4;
	size_t size = 2 + has_index;

	if (code[0] != 0xff || ((code[1] >> 3) & 7) != 2)
		return 0;
	if (mode == 2 || (mode == 0 && (has_index ? code[2] & 7 : base) == 5))
		return size + 4;
	return size + (mode == 1);
}

bool follows_a_call(uintptr_t return_address)
{
	const uint8_t *end = (const uint8_t *)return_address;

	if (!is_readable(return_address - LONGEST_CALL, LONGEST_CALL + 1))
		return false;
	for (size_t size = 2; size <= LONGEST_CALL; size++) {
		if (indirect_call_size(end - size) == size)
			return true;
	}
	return end[-5] == OPCODE_CALL;
}

bool returns_from_signal(uintptr_t return_address)
{
	/* mov $SYS_rt_sigreturn, %rax (or %eax); syscall */
	return code_is(return_address, "\x48\xc7\xc0\x0f\0\0\0\x0f\x05", 9) ||
	       code_is(return_address, "\xb8\x0f\0\0\0\x0f\x05", 7);
}
