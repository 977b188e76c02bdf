#include "utils/pt/source/step/detour.h"

#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include "utils/pt/source/step/scratch.h"

#define SHADOW_STACK_REGISTERS 0x204
#define TAKEN_DISTANCE 1 /* of the copy of a direct branch */

enum {
	RBP = 5,
	RSI = 6,
	RDI = 7
};
enum {
	ESCAPE = 0x0f,
	EVEX = 0x62,
	XOP = 0x8f,
	VEX3 = 0xc4,
	VEX2 = 0xc5
};

/* The parts of an instruction that tell how it addresses memory. */
struct encoding {
	uint8_t *rex;
	uint8_t *vex; /* the byte after c4, 62 or 8f */
	int vex_register;
	uint8_t *operands; /* what follows the opcode */
	bool has_wide_constant;
};

static int register_in_vex(uint8_t byte)
{
	return (~byte >> 3) & 7;
}

static struct encoding take_apart(uint8_t *code, size_t size)
{
	struct encoding parts = {0};
	const uint8_t *last = code + size - 1;

	for (; code < last && instruction_is_prefix(*code); code++)
		parts.rex = (*code & 0xf0) == 0x40 ? code : NULL;
	if (*code == VEX3 || *code == EVEX || (*code == XOP && (code[1] & 0x18))) {
		parts.vex = code + 1;
		parts.vex_register = register_in_vex(code[2]);
		parts.operands = code + (*code == EVEX ? 5 : 4);
	} else if (*code == VEX2) {
		parts.vex_register = register_in_vex(code[1]);
		parts.operands = code + 3;
	} else if (*code == ESCAPE) {
		parts.operands = code + (code[1] == 0x38 || code[1] == 0x3a ? 3 : 2);
	} else {
		parts.operands = code + 1;
		parts.has_wide_constant = (*code & 0xf8) == 0xb8 || (*code & 0xfc) == 0xa0;
	}
	return parts;
}

/* Only movabs has room for a ModRM byte and a distance, and yet has none. */
static bool is_relative_to_rip(const struct encoding *parts, const uint8_t *end)
{
	return end - parts->operands > (ptrdiff_t)sizeof(int32_t) && !parts->has_wide_constant &&
	       (*parts->operands & 0xc7) == 0x05;
}

/* Turns distance(%rip) into distance(%base), with a register that is no operand. */
static int replace_rip(const struct encoding *parts)
{
	int operand = (*parts->operands >> 3) & 7;
	int base = RDI;

	while (base == operand || base == parts->vex_register)
		base--;
	*parts->operands = 0x80 | operand << 3 | base;
	if (parts->rex)
		*parts->rex &= ~1;
	if (parts->vex)
		*parts->vex |= 0x20;
	return base;
}

static unsigned long long *base_in(struct user_regs_struct *registers, int base)
{
	if (base == RBP)
		return &registers->rbp;
	return base == RSI ? &registers->rsi : &registers->rdi;
}

void detour_begin(struct detour *detour, int32_t tid, const struct breakpoints *breakpoints,
		  struct user_regs_struct registers)
{
	const struct instruction *original = &detour->original;
	uint8_t code[2 * SCRATCH_SLOT_SIZE] = {0};
	size_t size = original->size ?: INSTRUCTION_MAX_SIZE;

	breakpoints_read(breakpoints, original->address, code, INSTRUCTION_MAX_SIZE);

	struct encoding parts = take_apart(code, size);

	if (original->is_direct) {
		memset(parts.operands, 0, code + size - parts.operands);
		*parts.operands = TAKEN_DISTANCE;
	} else if (is_relative_to_rip(&parts, code + size)) {
		detour->base = replace_rip(&parts);
		detour->base_value = *base_in(&registers, detour->base);
		*base_in(&registers, detour->base) = instruction_end(original);
	}
	breakpoints_write(breakpoints, detour->copy, code, SCRATCH_SLOT_SIZE);
	registers.rip = detour->copy;
	ptrace(PTRACE_SETREGS, tid, NULL, &registers);
}

/* What an address would be if the original had run. */
static uint64_t translate(const struct detour *detour, uint64_t address)
{
	const struct instruction *original = &detour->original;
	uint64_t offset = address - detour->copy;

	if (original->is_direct && offset == (uint64_t)original->size + TAKEN_DISTANCE)
		return original->target;
	return offset < SCRATCH_SLOT_SIZE ? original->address + offset : address;
}

static void mend_return_address(int32_t tid, uint64_t stack_pointer, uint64_t address)
{
	uint64_t shadow_pointer;
	struct iovec place = {&shadow_pointer, sizeof(shadow_pointer)};

	ptrace(PTRACE_POKEDATA, tid, stack_pointer, address);
	if (ptrace(PTRACE_GETREGSET, tid, SHADOW_STACK_REGISTERS, &place) == 0)
		ptrace(PTRACE_POKEDATA, tid, shadow_pointer, address);
}

/* SIGILL and SIGFPE name the instruction. */
static void mend_fault(const struct detour *detour, int32_t tid)
{
	siginfo_t info = {0};

	ptrace(PTRACE_GETSIGINFO, tid, NULL, &info);

	void *real = (void *)(uintptr_t)translate(detour, (uintptr_t)info.si_addr);

	if (info.si_code <= 0 || info.si_addr == real)
		return;
	info.si_addr = real;
	ptrace(PTRACE_SETSIGINFO, tid, NULL, &info);
}

void detour_end(const struct detour *detour, int32_t tid)
{
	const struct instruction *original = &detour->original;
	struct user_regs_struct registers;

	if (ptrace(PTRACE_GETREGS, tid, NULL, &registers) != 0)
		return;
	if (original->kind == BRANCH_CALL && registers.rip != detour->copy)
		mend_return_address(tid, registers.rsp, instruction_end(original));
	if (instruction_is_far(original))
		registers.rcx = translate(detour, registers.rcx);
	if (detour->base)
		*base_in(&registers, detour->base) = detour->base_value;
	/* Of those that are no branch, xbegin alone leaves the slot, and by a distance. */
	if (original->kind == BRANCH_NONE)
		registers.rip += original->address - detour->copy;
	else
		registers.rip = translate(detour, registers.rip);
	ptrace(PTRACE_SETREGS, tid, NULL, &registers);
	mend_fault(detour, tid);
}
