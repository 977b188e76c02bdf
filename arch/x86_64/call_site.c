#include "arch/x86_64/call_site.h"

#include <string.h>

#include "arch/x86_64/operands.h"

enum opcode {
	OPCODE_CALL = 0xe8,
	OPCODE_JUMP = 0xe9,
	OPCODE_SHORT_JUMP = 0xeb,
};

bool next_call_site(const struct code *code, size_t *offset, struct call_site *site)
{
	while (*offset + 1 < code->size) {
		const uint8_t *bytes = code->bytes + *offset;
		size_t left = code->size - (*offset)++;
		int32_t distance;

		site->address = code->address + (bytes - code->bytes);
		if (bytes[0] == OPCODE_SHORT_JUMP) {
			site->target = site->address + 2 + (int8_t)bytes[1];
			return true;
		}
		if ((bytes[0] == OPCODE_CALL || bytes[0] == OPCODE_JUMP) &&
		    left > sizeof(distance)) {
			memcpy(&distance, bytes + 1, sizeof(distance));
			site->target = site->address + 1 + sizeof(distance) + distance;
			return true;
		}
	}
	return false;
}

#ifdef HAVE_CAPSTONE

/* A result is used at once or saved before the next call, so it is not looked for far. */
#define MAX_STEPS 128

struct search {
	struct decoder decoder;
	const struct code *caller;
	struct result_use *use;
	unsigned int steps;
};

/* The x87 registers are a stack that a caller has to empty, so only loads need not touch it. */
static bool uses_extended_result(const cs_insn *instruction)
{
	return instruction->mnemonic[0] == 'f' && !strstr(instruction->mnemonic, "ld");
}

static void follow(struct search *search, uint64_t address, register_set live)
{
	while (live && search->steps++ < MAX_STEPS) {
		const cs_insn *instruction =
			decoder_decode(&search->decoder, search->caller, address);

		if (!instruction)
			return;
		const cs_x86_op *first = &instruction->detail->x86.operands[0];
		address += instruction->size;
		search->use->read |= live & registers_read(instruction);
		if (uses_extended_result(instruction))
			search->use->read |= live & EXTENDED_REGISTERS;
		if (instruction->id == X86_INS_RET)
			search->use->returned |= live;
		if (instruction->id == X86_INS_RET || instruction->id == X86_INS_CALL ||
		    instruction->id == X86_INS_UD2)
			return;
		if (!is_jump(&search->decoder, instruction)) {
			live &= ~registers_written(&search->decoder, instruction);
			continue;
		}
		if (first->type != X86_OP_IMM)
			return;
		uint64_t target = first->imm;
		if (instruction->id != X86_INS_JMP)
			follow(search, address, live);
		address = target;
	}
}

static bool starts_instruction(struct search *search, uint64_t site)
{
	uint64_t address = search->caller->address;

	for (size_t size = 1; size && address < site; address += size)
		size = decoder_size(&search->decoder, search->caller, address);
	return address == site;
}

bool call_site_result_use(const struct code *caller, uint64_t site, struct result_use *use)
{
	struct search search = {.caller = caller, .use = use};
	enum opcode opcode = caller->bytes[site - caller->address];

	*use = (struct result_use){0};
	if (!decoder_init(&search.decoder))
		return true;

	/* Two bytes look like a jump to a function by chance. Five do not. */
	bool is_real = opcode != OPCODE_SHORT_JUMP || starts_instruction(&search, site);
	if (opcode == OPCODE_CALL)
		follow(&search, site + 1 + sizeof(int32_t), RESULT_REGISTERS);
	else
		use->returned = RESULT_REGISTERS;
	decoder_deinit(&search.decoder);
	return is_real;
}

#else

bool call_site_result_use(const struct code *caller, uint64_t site, struct result_use *use)
{
	(void)caller;
	(void)site;
	*use = (struct result_use){0};
	return true;
}

#endif
