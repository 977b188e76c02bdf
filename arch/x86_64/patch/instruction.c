#include "arch/x86_64/patch/instruction.h"

#include <assert.h>
#include <string.h>

#include "arch/x86_64/operands.h"
#include "arch/x86_64/patch/newer_forms.h"
#include "utils/base/memory.h"

uint64_t jump_table_target(const struct data_reader *data, uint64_t table, size_t index)
{
	int32_t distance;

	if (!data->read(data->context, table + index * sizeof(distance), sizeof(distance),
			&distance))
		return 0;
	return table + distance;
}

static_assert(sizeof(struct form) == sizeof(uint64_t), "a form is kept as a map's value");

struct instruction_reader {
	struct decoder decoder;
	struct heads forms;
};

struct instruction_reader *instruction_reader_create(void)
{
	AUTO_FREE struct instruction_reader *reader = xcalloc(1, sizeof(*reader));

	return disassembler_init(&reader->decoder) ? TAKE(reader) : NULL;
}

void instruction_reader_destroy(struct instruction_reader *reader)
{
	if (!reader)
		return;
	disassembler_deinit(&reader->decoder);
	heads_deinit(&reader->forms);
	free(reader);
}

static enum flow flow_of(const struct decoder *decoder, const cs_insn *instruction)
{
	bool is_direct = instruction->detail->x86.operands[0].type == X86_OP_IMM;

	switch (instruction->id) {
	case X86_INS_NOP:
		return FLOW_NOP;
	case X86_INS_CALL:
		return is_direct ? FLOW_CALL : FLOW_INDIRECT_CALL;
	case X86_INS_JMP:
		return is_direct ? FLOW_JUMP : FLOW_INDIRECT_JUMP;
	case X86_INS_RET:
		return FLOW_RETURN;
	case X86_INS_JRCXZ:
	case X86_INS_JECXZ:
	case X86_INS_LOOP:
	case X86_INS_LOOPE:
	case X86_INS_LOOPNE:
	case X86_INS_XBEGIN:
		return FLOW_SHORT_BRANCH;
	case X86_INS_UD2:
	case X86_INS_INT3:
	case X86_INS_HLT:
	case X86_INS_LJMP:
	case X86_INS_RETF:
	case X86_INS_RETFQ:
	case X86_INS_IRETQ:
		return FLOW_TRAP;
	case X86_INS_SYSCALL:
	case X86_INS_SYSENTER:
	case X86_INS_INT:
	case X86_INS_LCALL:
		return FLOW_PINNED;
	default:
		return is_jump(decoder, instruction) ? FLOW_BRANCH : FLOW_ON;
	}
}

static void describe_memory(const x86_op_mem *memory, struct form *form)
{
	if (memory->base == X86_REG_RIP)
		form->base = BASE_CODE;
	else if (memory->base == X86_REG_EIP)
		form->flow = form->flow == FLOW_ON ? FLOW_PINNED : FLOW_TRAP;
	else if (memory->base == X86_REG_RSP && !memory->index)
		form->base = BASE_STACK;
	else if (memory->base == X86_REG_RBP && !memory->index)
		form->base = BASE_FRAME;
}

static bool is_named(const cs_x86_op *operand, x86_reg name)
{
	return operand->type == X86_OP_REG && operand->reg == name;
}

static enum stack_effect effect_on_stack(const cs_insn *instruction)
{
	const cs_x86_op *source = &instruction->detail->x86.operands[1];

	if (instruction->id == X86_INS_ADD && source->type == X86_OP_IMM)
		return EFFECT_ADD;
	if (instruction->id == X86_INS_SUB && source->type == X86_OP_IMM)
		return EFFECT_SUBTRACT;
	if (instruction->id == X86_INS_MOV && is_named(source, X86_REG_RBP))
		return EFFECT_FRAME_TO_STACK;
	if (instruction->id == X86_INS_AND)
		return EFFECT_ALIGN_STACK;
	return instruction->id == X86_INS_LEA ? EFFECT_LOAD_STACK : EFFECT_LOSE_STACK;
}

static enum stack_effect effect_of(const struct decoder *decoder, const cs_insn *instruction)
{
	const cs_x86_op *operands = instruction->detail->x86.operands;
	register_set written = registers_written(decoder, instruction);

	if (instruction->id == X86_INS_PUSH || instruction->id == X86_INS_PUSHFQ)
		return EFFECT_PUSH;
	if (instruction->id == X86_INS_POP || instruction->id == X86_INS_POPFQ)
		return is_named(operands, X86_REG_RBP) ? EFFECT_POP_FRAME : EFFECT_POP;
	if (instruction->id == X86_INS_LEAVE)
		return EFFECT_LEAVE;
	if (written & REGISTER_BIT(GPR_RSP))
		return effect_on_stack(instruction);
	if (!(written & REGISTER_BIT(GPR_RBP)))
		return EFFECT_NONE;
	if (instruction->id == X86_INS_MOV && is_named(&operands[1], X86_REG_RSP))
		return EFFECT_STACK_TO_FRAME;
	return instruction->id == X86_INS_LEA ? EFFECT_LOAD_FRAME : EFFECT_LOSE_FRAME;
}

static struct form form_of(const struct decoder *decoder, const cs_insn *instruction)
{
	const cs_x86 *x86 = &instruction->detail->x86;
	struct form form = {
		.size = instruction->size,
		.flow = flow_of(decoder, instruction),
		.use = instruction->id == X86_INS_LEA ? USE_ADDRESS : USE_CONTENT,
		.modrm_offset = x86->encoding.modrm_offset,
		.displacement_offset = x86->encoding.disp_offset,
		.immediate_offset = x86->encoding.imm_offset,
	};

	for (int i = 0; form.flow != FLOW_NOP && i < x86->op_count; i++) {
		if (x86->operands[i].type == X86_OP_MEM)
			describe_memory(&x86->operands[i].mem, &form);
	}
	if (form.flow == FLOW_ON)
		form.effect = effect_of(decoder, instruction);
	return form;
}

/* One of size 0 if it is not known. */
static NOT_INLINED struct form learn_form(struct instruction_reader *reader,
					  const struct code *code)
{
	struct form form = {0};
	uint64_t packed;

	if (read_newer_form(code, &form))
		return form;

	const cs_insn *instruction = decoder_decode(&reader->decoder, code, code->address);

	if (!instruction)
		return form;
	form = form_of(&reader->decoder, instruction);
	memcpy(&packed, &form, sizeof(packed));
	remember_by_head(&reader->forms, instruction, packed);
	return form;
}

static int64_t number_at(const uint8_t *bytes, size_t size)
{
	int32_t wide;

	if (size < sizeof(wide))
		return (int8_t)*bytes;
	memcpy(&wide, bytes, sizeof(wide));
	return wide;
}

bool instruction_read(struct instruction_reader *reader, const struct code *code, uint64_t address,
		      struct instruction *instruction)
{
	uint64_t offset = address - code->address;

	if (offset >= code->size)
		return false;

	const struct code rest = {code->bytes + offset, code->size - offset, address};
	const uint64_t *known = recall_by_head(&reader->forms, rest.bytes, rest.size);
	struct form form;

	if (known)
		memcpy(&form, known, sizeof(form));
	else
		form = learn_form(reader, &rest);
	if (!form.size || form.size > rest.size)
		return false;

	*instruction = (struct instruction){form, rest.bytes, address, address + form.size, 0, 0};
	if (form.displacement_offset)
		instruction->displacement =
			number_at(rest.bytes + form.displacement_offset,
				  (form.immediate_offset ?: form.size) - form.displacement_offset);
	if (form.immediate_offset)
		instruction->immediate = number_at(rest.bytes + form.immediate_offset,
						   form.size - form.immediate_offset);
	return true;
}
