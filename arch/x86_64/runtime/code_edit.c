#include "arch/x86_64/runtime/code_edit.h"

#include <assert.h>

#include "arch/x86_64/opcodes.h"
#include "libmcount/layout.h"
#include "libmcount/strings.h"

/* endbr64 and mold's `mov $number, %r11d` may come before a stub's jump. */
#define LONGEST_STUB_LEAD 10

void mcount(void);
void __fentry__(void);
void rerouted_mcount(void);
void rerouted_fentry(void);
void __cyg_profile_func_enter(void *function, void *caller);
void __cyg_profile_func_exit(void *function, void *caller);

/* Both are for an instruction whose last four bytes hold the distance. */
static void set_target(uintptr_t end, uintptr_t target)
{
	((distance *)end)[-1] = (distance)(target - end);
}

static uintptr_t target_of(uintptr_t end)
{
	return end + (int32_t)((const distance *)end)[-1];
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
static bool jump_is_in_one_word(uintptr_t address)
{
	return address % sizeof(uint64_t) + JUMP_SIZE <= sizeof(uint64_t);
}

/* Writes as many bytes as a jump has, in one step if they lie in one word. */
static void write_at_once(uintptr_t address, const uint8_t *bytes)
{
	uint64_t *place = (uint64_t *)(address - address % sizeof(uint64_t));
	uint64_t word = *place;

	if (!jump_is_in_one_word(address)) {
		copy_bytes((void *)address, bytes, JUMP_SIZE);
		return;
	}
	copy_bytes((uint8_t *)&word + address % sizeof(word), bytes, JUMP_SIZE);
	__atomic_store_n(place, word, __ATOMIC_RELEASE);
}

bool can_undo_patch(const struct planned_patch *patch, uintptr_t address, uintptr_t trampoline)
{
	return !patch->is_redirection && jump_is_in_one_word(address) &&
	       *(const uint8_t *)address == OPCODE_JUMP &&
	       target_of(address + JUMP_SIZE) == trampoline;
}

void undo_patch(const struct planned_patch *patch, uintptr_t address)
{
	write_at_once(address, patch->original);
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

bool find_hook_call(uintptr_t site, uintptr_t start, uintptr_t end, struct hook_call *call)
{
	struct hook_switch hook = find_hook_switch(site, start, end);

	call->start = (uintptr_t)hook.byte;
	call->end = site;
	return hook.byte && *hook.byte == hook.on;
}

/* An indirect call can also become an indirect jump, by a change of all but its first byte. */
static bool can_jump_indirectly(const struct hook_call *call)
{
	return call->end - call->start > JUMP_SIZE && jump_is_in_one_word(call->start + 1);
}

bool can_jump_at_once(const struct hook_call *call)
{
	return jump_is_in_one_word(call->start) || can_jump_indirectly(call);
}

/* After a direct jump, the last byte of a longer call stays, and is never run. */
void jump_to_stub(const struct hook_call *call, const uintptr_t *stub)
{
	bool is_indirect = !jump_is_in_one_word(call->start) && can_jump_indirectly(call);
	uintptr_t start = call->start + is_indirect;
	uint8_t jump[JUMP_SIZE] = {is_indirect ? MODRM_JUMP : OPCODE_JUMP};

	*(distance *)(jump + 1) = (is_indirect ? (uintptr_t)stub : *stub) - (start + JUMP_SIZE);
	write_at_once(start, jump);
}

void write_stub_hooks(uintptr_t address)
{
	((uintptr_t *)address)[false] = (uintptr_t)rerouted_fentry;
	((uintptr_t *)address)[true] = (uintptr_t)rerouted_mcount;
}

static uintptr_t hook_for(uintptr_t hooks, const struct hook_call *call)
{
	return hooks + call->is_after_prologue * sizeof(uintptr_t);
}

/* It is a library stub (stubs.S) with other targets. */
void write_stub(uintptr_t stub, uintptr_t hooks, const struct hook_call *call)
{
	static const char code[] = "\xff\x15\0\0\0\0" /* call *hook(%rip) */
				   "\xff\x64\x24\xc0" /* jmp *LEFT_NEXT(%rsp) */
				   "\xfe\x04\x24"     /* incb (%rsp) */
				   "\x48\x83\xc4\x08" /* add $8, %rsp */
				   "\xe9\0\0\0\0"     /* jmp site */
				   "\xcc\xcc";
	uintptr_t after_call = stub + TRAMPOLINE_SITE_OFFSET;

	static_assert((uint8_t)LEFT_NEXT == 0xc0 &&
			      sizeof(code) - 1 == TRAMPOLINE_SITE_OFFSET + STUB_SITE,
		      "layout.h describes a stub");
	copy_bytes((void *)stub, code, sizeof(code) - 1);
	set_target(after_call, hook_for(hooks, call));
	set_target(after_call + STUB_LEAVE + JUMP_SIZE, call->end);
	*(uintptr_t *)(after_call + STUB_SITE) = call->end;
}

uintptr_t site_of_stub(uintptr_t stub)
{
	return *(const uintptr_t *)(stub + TRAMPOLINE_SITE_OFFSET + STUB_SITE);
}

bool stub_serves(uintptr_t stub, uintptr_t hooks, const struct hook_call *call)
{
	return site_of_stub(stub) == call->end &&
	       target_of(stub + TRAMPOLINE_SITE_OFFSET) == hook_for(hooks, call);
}

void describe_stub(struct origin *origins, uint32_t function)
{
	for (size_t i = 0; i < STUB_SIZE; i++) {
		struct origin *origin = &origins[i / ORIGIN_SPAN];
		size_t part = i - TRAMPOLINE_SITE_OFFSET;

		origin->function = function;
		if (part >= STUB_RESUME && part < STUB_LEAVE)
			origin->steps[i % ORIGIN_SPAN] = STEP_PUSHED;
	}
}
