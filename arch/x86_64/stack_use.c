#include "arch/x86_64/stack_use.h"

#include "arch/x86_64/convention.h"
#include "arch/x86_64/operands.h"
#include "utils/base/map.h"

#define WORDS_IN_SET 64

stack_word_set stack_words_of(const struct place_part *part)
{
	uint64_t start = (uint64_t)part->offset - STACK_ARGUMENTS_OFFSET;
	stack_word_set words = 0;

	if (part->source != PLACE_STACK)
		return 0;
	for (uint64_t word = start / GPR_SIZE;
	     word < WORDS_IN_SET && word * GPR_SIZE < start + part->size; word++)
		words |= (stack_word_set)1 << word;
	return words;
}

#define MAX_STEPS 4000
/* So far from the return address that nothing there is taken for an argument. */
#define ELSEWHERE (INT64_MIN / 2)

/* Where the two registers point, from the return address. */
struct pointers {
	int64_t stack;
	int64_t frame;
};

struct search {
	struct decoder decoder;
	const struct code *function;
	stack_word_set unseen;
	struct map followed; /* the targets of jumps */
	unsigned int steps;
};

static void note_operands(struct search *search, const cs_x86 *x86, struct pointers pointers)
{
	for (const cs_x86_op *operand = x86->operands; operand < x86->operands + x86->op_count;
	     operand++) {
		if (operand->type != X86_OP_MEM ||
		    (operand->mem.base != X86_REG_RSP && operand->mem.base != X86_REG_RBP))
			continue;

		int64_t base = operand->mem.base == X86_REG_RSP ? pointers.stack : pointers.frame;
		search->unseen &= ~stack_words_of(
			&(struct place_part){PLACE_STACK, 0, 1, base + operand->mem.disp});
	}
}

static int64_t next_stack_pointer(const cs_insn *instruction, int64_t stack)
{
	const cs_x86_op *operands = instruction->detail->x86.operands;
	bool is_by_constant = operands[0].reg == X86_REG_RSP && operands[1].type == X86_OP_IMM;

	switch (instruction->id) {
	case X86_INS_PUSH:
		return stack - GPR_SIZE;
	case X86_INS_POP:
		return stack + GPR_SIZE;
	case X86_INS_SUB:
		return is_by_constant ? stack - operands[1].imm : ELSEWHERE;
	case X86_INS_ADD:
		return is_by_constant ? stack + operands[1].imm : ELSEWHERE;
	case X86_INS_CALL:
		return stack;
	default:
		return ELSEWHERE;
	}
}

static struct pointers step(struct search *search, const cs_insn *instruction,
			    struct pointers pointers)
{
	const cs_x86 *x86 = &instruction->detail->x86;
	register_set written = registers_written(&search->decoder, instruction);

	note_operands(search, x86, pointers);
	if (written & REGISTER_BIT(GPR_RBP))
		pointers.frame =
			is_move(instruction) && operand_register(&x86->operands[1]) == GPR_RSP
				? pointers.stack
				: ELSEWHERE;
	if (written & REGISTER_BIT(GPR_RSP))
		pointers.stack = next_stack_pointer(instruction, pointers.stack);
	return pointers;
}

static void follow(struct search *search, uint64_t address, struct pointers pointers)
{
	while (search->unseen && search->steps++ < MAX_STEPS) {
		const cs_insn *instruction =
			decoder_decode(&search->decoder, search->function, address);

		if (!instruction || instruction->id == X86_INS_RET ||
		    instruction->id == X86_INS_UD2)
			return;

		bool goes_on = instruction->id != X86_INS_JMP;
		cs_x86_op target = instruction->detail->x86.operands[0];
		address += instruction->size;
		pointers = step(search, instruction, pointers);
		if (is_jump(&search->decoder, instruction) && target.type == X86_OP_IMM &&
		    !map_find(&search->followed, target.imm)) {
			map_set(&search->followed, target.imm, true);
			follow(search, target.imm, pointers);
		}
		if (!goes_on)
			return;
	}
}

stack_word_set stack_words_used(const struct code *function, stack_word_set words)
{
	struct search search = {.function = function, .unseen = words};

	if (words && disassembler_init(&search.decoder)) {
		follow(&search, function->address, (struct pointers){0, ELSEWHERE});
		disassembler_deinit(&search.decoder);
		map_deinit(&search.followed);
	}
	return words & ~search.unseen;
}
