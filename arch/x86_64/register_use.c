#include "arch/x86_64/register_use.h"

#include <string.h>

#include "arch/x86_64/operands.h"
#include "utils/base/map.h"

/* A value in a scratch register is used soon, so it is not looked for far. */
#define MAX_STEPS 1000

struct search {
	struct decoder decoder;
	const struct code *function;
	struct register_use use;
	struct map followed; /* from a jump's target to the registers that were followed from it */
	unsigned int steps;
};

/* The x87 registers are a stack. It was not empty unless the first use of it is a load. */
static register_set step_extended(struct search *search, const cs_insn *instruction,
				  register_set live)
{
	const char *name = instruction->mnemonic;

	if (name[0] != 'f' || strstr(name, "cw"))
		return live;
	if (!strstr(name, "ld"))
		search->use.read |= live & EXTENDED_REGISTERS;
	return live & ~EXTENDED_REGISTERS;
}

static void follow(struct search *search, uint64_t address, register_set live);

static void follow_jump(struct search *search, uint64_t target, register_set live)
{
	const uint64_t *found = map_find(&search->followed, target);
	register_set known = found ? *found : 0;

	map_set(&search->followed, target, known | live);
	follow(search, target, live & ~known);
}

static void follow(struct search *search, uint64_t address, register_set live)
{
	while ((live &= ~search->use.read) && search->steps++ < MAX_STEPS) {
		const cs_insn *instruction =
			decoder_decode(&search->decoder, search->function, address);

		if (!instruction)
			return;

		unsigned int id = instruction->id;
		cs_x86_op first = instruction->detail->x86.operands[0];
		address += instruction->size;
		live = step_extended(search, instruction, live);
		search->use.read |= live & registers_read(instruction);
		if (id == X86_INS_RET)
			search->use.returned |= live;
		if (id == X86_INS_RET || id == X86_INS_CALL || id == X86_INS_UD2)
			return;
		if (!is_jump(&search->decoder, instruction))
			live &= ~registers_written(&search->decoder, instruction);
		else if (first.type == X86_OP_IMM)
			follow_jump(search, first.imm, live);
		if (id == X86_INS_JMP)
			return;
	}
}

struct register_use register_use_from(const struct code *function, uint64_t address,
				      register_set registers)
{
	struct search search = {.function = function};

	if (registers && disassembler_init(&search.decoder)) {
		follow(&search, address, registers);
		disassembler_deinit(&search.decoder);
		map_deinit(&search.followed);
	}
	return search.use;
}
