#include "arch/x86_64/runtime/code_edit.h"

#include "arch/x86_64/opcodes.h"
#include "libmcount/strings.h"

#define JUMP_SIZE 5
/* endbr64 and mold's `mov $number, %r11d` may come before a stub's jump. */
#define LONGEST_STUB_LEAD 10

typedef int32_t __attribute__((aligned(1), may_alias)) distance;

void mcount(void);
void __fentry__(void);
void __cyg_profile_func_enter(void *function, void *caller);
void __cyg_profile_func_exit(void *function, void *caller);

/* Both are for an instruction whose last four bytes hold the distance. */
static void set_target(uintptr_t end, uintptr_t target)
{
	((distance *)end)[-1] = (int32_t)(target - end);
}

static uintptr_t target_of(uintptr_t end)
{
	return end + ((const distance *)end)[-1];
}

void write_bypass(uintptr_t address, uintptr_t got_entry)
{
	copy_bytes((void *)address, "\xff\x25\0\0\0\0\xcc\xcc", BYPASS_SIZE);
	set_target(address + 2 + sizeof(distance), got_entry);
}

void write_patch(const struct planned_patch *patch, uintptr_t address, uintptr_t trampoline)
{
	if (patch->is_redirection) {
		set_target(address + patch->size, trampoline);
		return;
	}
	*(uint8_t *)address = OPCODE_JUMP;
	set_target(address + JUMP_SIZE, trampoline);
}

/* Processors fetch an aligned word of code as a whole. */
bool can_undo_patch(const struct planned_patch *patch, uintptr_t address, uintptr_t trampoline)
{
	return !patch->is_redirection &&
	       address % sizeof(uint64_t) + JUMP_SIZE <= sizeof(uint64_t) &&
	       *(const uint8_t *)address == OPCODE_JUMP &&
	       target_of(address + JUMP_SIZE) == trampoline;
}

void undo_patch(const struct planned_patch *patch, uintptr_t address)
{
	uint64_t *place = (uint64_t *)(address - address % sizeof(uint64_t));
	uint64_t word = *place;

	copy_bytes((uint8_t *)&word + address % sizeof(word), patch->original, JUMP_SIZE);
	__atomic_store_n(place, word, __ATOMIC_RELEASE);
}

static bool holds_hook(uintptr_t slot, uintptr_t start, uintptr_t end)
{
	if (slot < start || slot + sizeof(uintptr_t) > end)
		return false;

	const void *function = *(const void *const *)slot;

	return function == mcount || function == __fentry__ ||
	       function == __cyg_profile_func_enter || function == __cyg_profile_func_exit;
}

static bool is_hook_stub(uintptr_t stub, uintptr_t start, uintptr_t end)
{
	const uint8_t *bytes = (const uint8_t *)stub;

	if (stub < start || stub + LONGEST_STUB_LEAD + BYPASS_SIZE > end)
		return false;
	for (size_t i = 0; i <= LONGEST_STUB_LEAD; i++) {
		if (bytes[i] == OPCODE_INDIRECT && bytes[i + 1] == MODRM_JUMP)
			return holds_hook(target_of(stub + i + 2 + sizeof(distance)), start, end);
	}
	return false;
}

struct hook_switch find_hook_switch(uintptr_t site, uintptr_t start, uintptr_t end)
{
	uint8_t *direct = (uint8_t *)site - JUMP_SIZE;
	uint8_t *indirect = direct - 1;

	if ((*direct == OPCODE_CALL || *direct == OPCODE_TEST_EAX) &&
	    is_hook_stub(target_of(site), start, end))
		return (struct hook_switch){direct, OPCODE_CALL, OPCODE_TEST_EAX};
	if (*direct == MODRM_CALL &&
	    (*indirect == OPCODE_INDIRECT || *indirect == OPCODE_COMPARE) &&
	    holds_hook(target_of(site), start, end))
		return (struct hook_switch){indirect, OPCODE_INDIRECT, OPCODE_COMPARE};
	return (struct hook_switch){0};
}
