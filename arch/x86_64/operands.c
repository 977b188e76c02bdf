#include "arch/x86_64/operands.h"

#include <string.h>

#include "utils/base/macros.h"

#define NUMBERED(n)                                                             \
	{                                                                       \
		X86_REG_R##n, X86_REG_R##n##D, X86_REG_R##n##W, X86_REG_R##n##B \
	}

static const x86_reg general_parts[GPR_COUNT][5] = {
	{X86_REG_RAX, X86_REG_EAX, X86_REG_AX, X86_REG_AL, X86_REG_AH},
	{X86_REG_RDX, X86_REG_EDX, X86_REG_DX, X86_REG_DL, X86_REG_DH},
	{X86_REG_RCX, X86_REG_ECX, X86_REG_CX, X86_REG_CL, X86_REG_CH},
	{X86_REG_RBX, X86_REG_EBX, X86_REG_BX, X86_REG_BL, X86_REG_BH},
	{X86_REG_RSI, X86_REG_ESI, X86_REG_SI, X86_REG_SIL},
	{X86_REG_RDI, X86_REG_EDI, X86_REG_DI, X86_REG_DIL},
	{X86_REG_RBP, X86_REG_EBP, X86_REG_BP, X86_REG_BPL},
	{X86_REG_RSP, X86_REG_ESP, X86_REG_SP, X86_REG_SPL},
	NUMBERED(8),
	NUMBERED(9),
	NUMBERED(10),
	NUMBERED(11),
	NUMBERED(12),
	NUMBERED(13),
	NUMBERED(14),
	NUMBERED(15),
};

unsigned int register_number(unsigned int name)
{
	static const x86_reg first_vectors[] = {X86_REG_XMM0, X86_REG_YMM0, X86_REG_ZMM0};

	for (size_t i = 0; i < ARRAY_SIZE(first_vectors); i++) {
		if (name - first_vectors[i] < VECTOR_COUNT)
			return DWARF_XMM0 + name - first_vectors[i];
	}
	for (unsigned int number = 0; name != X86_REG_INVALID && number < GPR_COUNT; number++) {
		for (size_t part = 0; part < ARRAY_SIZE(general_parts[number]); part++) {
			if (general_parts[number][part] == name)
				return number;
		}
	}
	return NO_REGISTER;
}

unsigned int operand_register(const cs_x86_op *operand)
{
	if (operand->type != X86_OP_REG || operand->reg == X86_REG_AH ||
	    operand->reg == X86_REG_BH || operand->reg == X86_REG_CH || operand->reg == X86_REG_DH)
		return NO_REGISTER;
	return register_number(operand->reg);
}

static register_set set_of(unsigned int name)
{
	unsigned int number = register_number(name);

	return number == NO_REGISTER ? 0 : REGISTER_BIT(number);
}

/* True if one of the words is its name. A word that ends in `*` only has to start it. */
static bool is_one_of(const cs_insn *instruction, const char *words)
{
	/* The AVX forms do as the SSE ones. */
	const char *name = instruction->mnemonic + (instruction->mnemonic[0] == 'v');

	while (*words) {
		size_t length = strcspn(words, "* ");

		if (!strncmp(name, words, length) && (words[length] == '*' || !name[length]))
			return true;
		words += length + strspn(words + length, "* ");
	}
	return false;
}

bool is_move(const cs_insn *instruction)
{
	return instruction->detail->x86.op_count == 2 &&
	       is_one_of(instruction, "mov movzx movsx movsxd movd movq movss movsd movaps movapd "
				      "movups movupd movdqa movdqu movlps movlpd");
}

/* Capstone's account of the operands has gaps, so the first counts unless it is known not to. */
register_set registers_written(const struct decoder *decoder, const cs_insn *instruction)
{
	const cs_x86 *x86 = &instruction->detail->x86;
	uint8_t read_count;
	uint8_t count;
	cs_regs read;
	cs_regs names;
	register_set written = 0;

	if (is_one_of(instruction, "nop zeroupper cmp test bt ucomis* comis*"))
		return 0;
	if (cs_regs_access(decoder->handle, instruction, read, &read_count, names, &count))
		return ~written;
	while (count--)
		written |= set_of(names[count]);
	if (x86->op_count && x86->operands[0].type == X86_OP_REG && !is_one_of(instruction, "push"))
		written |= set_of(x86->operands[0].reg);
	return written;
}

/* Such as `xor eax, eax` and `or eax, -1`. */
static bool ignores_operands(const cs_insn *instruction)
{
	const cs_x86 *x86 = &instruction->detail->x86;
	const cs_x86_op *last = &x86->operands[MAX(x86->op_count, 2) - 1];

	if (last->type == X86_OP_IMM)
		return is_one_of(instruction, "or") && last->imm == -1;
	return last->type == X86_OP_REG && last[-1].type == X86_OP_REG &&
	       last->reg == last[-1].reg && is_one_of(instruction, "xor* pxor sub sbb pcmpeq*");
}

register_set registers_read(const cs_insn *instruction)
{
	const cs_detail *detail = instruction->detail;
	bool only_sets_first = is_one_of(instruction, "mov* cvt* sqrt* set* lea pop");
	/* In the AVX forms of these, the second operand only fills the rest of the register. */
	int first_source = 1 + (detail->x86.op_count == 3 && is_one_of(instruction, "cvt* sqrt*"));
	register_set read = 0;

	/* Compilers push any register just to align the stack. */
	if (is_one_of(instruction, "nop push zeroupper") || ignores_operands(instruction))
		return 0;
	for (int i = 0; i < detail->regs_read_count; i++)
		read |= set_of(detail->regs_read[i]);
	for (int i = 0; i < detail->x86.op_count; i++) {
		const cs_x86_op *operand = &detail->x86.operands[i];

		if (operand->type == X86_OP_MEM)
			read |= set_of(operand->mem.base) | set_of(operand->mem.index);
		else if (operand->type == X86_OP_REG &&
			 (i >= first_source ||
			  (!only_sets_first && (operand->access & CS_AC_READ))))
			read |= set_of(operand->reg);
	}
	return read;
}

bool is_jump(const struct decoder *decoder, const cs_insn *instruction)
{
	return cs_insn_group(decoder->handle, instruction, CS_GRP_JUMP);
}
