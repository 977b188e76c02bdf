#include "arch/x86_64/prologue.h"

#include <string.h>

#include "arch/x86_64/convention.h"
#include "arch/x86_64/operands.h"
#include "utils/base/vector.h"

#define LONGEST_CALL_SIZE 6
/* No room for more than an endbr64 or the setting up of the frame pointer, and the call. */
#define SHORT_PROLOGUE_SIZE (4 + LONGEST_CALL_SIZE)

/* Realigning the stack starts a new frame, at an unknown distance from the one before. */
struct stack_address {
	unsigned int frame; /* 0 if this is no address */
	int64_t offset;
};

/* What a register or a stack slot holds: the low bytes that a register had, or an address. */
struct content {
	unsigned int origin;
	unsigned int size; /* 0 if it is not from a register */
	struct stack_address address;
};

struct spill {
	struct stack_address where;
	struct content content;
};

/* All zeros means that nothing is known. */
struct prologue {
	struct content registers[REGISTER_COUNT];
	VECTOR(struct spill) spills;
	unsigned int frame_count;
	uint64_t optional_end; /* the instructions before this address may be jumped over */
	uint64_t last_change;  /* the last instruction to do more than grow the stack */
};

/* An instruction that is known by its first bytes, without a disassembler. */
struct known_instruction {
	uint8_t size; /* 0 ends a list */
	uint8_t head_size;
	uint8_t head[4];
};

static const struct known_instruction padding[] = {
	{4, 4, {0xf3, 0x0f, 0x1e, 0xfa}}, /* endbr64 */
	{1, 1, {0x90}},                   /* nop */
	{5, 3, {0x0f, 0x1f, 0x44}},       /* nop [rax + rax + disp8] */
	{5, 1, {0xe8}},                   /* call rel32 */
	{6, 2, {0x67, 0xe8}},             /* the same, as the linker pads it */
	{6, 2, {0xff, 0x15}},             /* call [rip + disp32] */
	{0},
};

/* These change no register that can hold an argument. */
static const struct known_instruction harmless[] = {
	{4, 4, {0xf3, 0x0f, 0x1e, 0xfa}}, /* endbr64 */
	{1, 1, {0x90}},                   /* nop */
	{1, 1, {0x55}},                   /* push rbp */
	{3, 3, {0x48, 0x89, 0xe5}},       /* mov rbp, rsp */
	{1, 1, {0x53}},                   /* push rbx */
	{2, 2, {0x41, 0x52}},             /* push r10 */
	{2, 2, {0x41, 0x54}},             /* push r12 */
	{2, 2, {0x41, 0x55}},             /* push r13 */
	{2, 2, {0x41, 0x56}},             /* push r14 */
	{2, 2, {0x41, 0x57}},             /* push r15 */
	{4, 3, {0x48, 0x83, 0xc4}},       /* add rsp, imm8 */
	{4, 3, {0x48, 0x83, 0xe4}},       /* and rsp, imm8 */
	{4, 3, {0x48, 0x83, 0xec}},       /* sub rsp, imm8 */
	{7, 3, {0x48, 0x81, 0xec}},       /* sub rsp, imm32 */
	{5, 4, {0x4c, 0x8d, 0x54, 0x24}}, /* lea r10, [rsp + disp8] */
	{4, 3, {0x41, 0xff, 0x72}},       /* push [r10 + disp8] */
	{0},
};

/* How many bytes at the code's start are instructions from this list. */
static size_t span_of(const struct code *code, const struct known_instruction *list)
{
	const struct known_instruction *known = list;
	size_t done = 0;

	while (known->size) {
		if (known->size <= code->size - done &&
		    !memcmp(code->bytes + done, known->head, known->head_size)) {
			done += known->size;
			known = list;
		} else {
			known++;
		}
	}
	return done;
}

uint64_t prologue_start(const struct code *function)
{
	return function->address + span_of(function, padding);
}

static bool is_harmless(const struct code *code)
{
	return code->size <= SHORT_PROLOGUE_SIZE ||
	       code->size - span_of(code, harmless) <= LONGEST_CALL_SIZE;
}

static struct stack_address address_plus(struct stack_address address, int64_t distance)
{
	address.offset += distance;
	return address;
}

static struct stack_address address_of(const struct prologue *prologue, const cs_x86_op *operand)
{
	unsigned int base = register_number(operand->mem.base);

	if (base == NO_REGISTER || operand->mem.index || operand->mem.segment)
		return (struct stack_address){0};
	return address_plus(prologue->registers[base].address, operand->mem.disp);
}

static void store(struct prologue *prologue, struct stack_address where, unsigned int size,
		  struct content content)
{
	vector_for_each(spill, &prologue->spills) {
		if (spill->where.frame == where.frame &&
		    spill->where.offset < where.offset + size &&
		    where.offset < spill->where.offset + spill->content.size)
			spill->content.size = 0;
	}
	if (where.frame && content.size)
		vector_push(&prologue->spills, ((struct spill){where, content}));
}

/* How many bytes a move copies. For the scalar SSE moves, the operands' sizes do not tell. */
static unsigned int moved_size(const cs_insn *instruction)
{
	const cs_x86_op *operands = instruction->detail->x86.operands;
	unsigned int size = MIN(operands[0].size, operands[1].size);

	if (strstr(instruction->mnemonic, "movss"))
		return sizeof(float);
	if (strstr(instruction->mnemonic, "movsd") || strstr(instruction->mnemonic, "movq"))
		return MIN(size, GPR_SIZE);
	return size;
}

/* What the instruction puts in its first operand. */
static struct content result_of(const struct prologue *prologue, const cs_insn *instruction)
{
	const cs_x86_op *operands = instruction->detail->x86.operands;
	unsigned int target = operand_register(&operands[0]);
	struct content content = {0};

	if (is_move(instruction) && operand_register(&operands[1]) != NO_REGISTER) {
		content = prologue->registers[operand_register(&operands[1])];
		content.size = MIN(content.size, moved_size(instruction));
	} else if (instruction->id == X86_INS_LEA) {
		content.address = address_of(prologue, &operands[1]);
	} else if ((instruction->id == X86_INS_ADD || instruction->id == X86_INS_SUB) &&
		   target != NO_REGISTER && operands[1].type == X86_OP_IMM) {
		int64_t distance =
			instruction->id == X86_INS_ADD ? operands[1].imm : -operands[1].imm;

		content.address = address_plus(prologue->registers[target].address, distance);
	}
	if (operands[0].size != GPR_SIZE)
		content.address.frame = 0;
	return content;
}

static void forget(struct prologue *prologue, register_set registers)
{
	for (unsigned int number = 0; number < REGISTER_COUNT; number++) {
		if (registers & REGISTER_BIT(number))
			prologue->registers[number] = (struct content){0};
	}
}

static void step_plain(struct prologue *prologue, const cs_insn *instruction, register_set written)
{
	const cs_x86_op *first = &instruction->detail->x86.operands[0];
	bool is_sure = instruction->address >= prologue->optional_end;
	struct content content = is_sure ? result_of(prologue, instruction) : (struct content){0};
	struct stack_address top = address_plus(prologue->registers[GPR_RSP].address, -GPR_SIZE);

	if (first->type == X86_OP_MEM && (is_move(instruction) || (first->access & CS_AC_WRITE)))
		store(prologue, address_of(prologue, first), first->size, content);
	forget(prologue, written);
	if (instruction->id == X86_INS_PUSH && is_sure)
		prologue->registers[GPR_RSP].address = top;
	else if (operand_register(first) != NO_REGISTER &&
		 (written & REGISTER_BIT(operand_register(first))))
		prologue->registers[operand_register(first)] = content;
	if (content.size || (written & ~REGISTER_BIT(GPR_RSP)))
		prologue->last_change = instruction->address;
}

/* A prologue jumps over the saving of vector registers, and loops to probe a large frame. */
static bool step_jump(struct prologue *prologue, const cs_insn *instruction)
{
	const cs_x86_op *target = &instruction->detail->x86.operands[0];

	if (target->type != X86_OP_IMM || instruction->id == X86_INS_JMP)
		return false;
	if ((uint64_t)target->imm > instruction->address) {
		prologue->optional_end = MAX(prologue->optional_end, (uint64_t)target->imm);
		return true;
	}
	forget(prologue, REGISTER_BIT(GPR_RSP));
	return prologue->last_change < (uint64_t)target->imm;
}

static bool step(struct prologue *prologue, const struct decoder *decoder,
		 const cs_insn *instruction)
{
	struct stack_address *top = &prologue->registers[GPR_RSP].address;

	if (!top->frame)
		top->frame = ++prologue->frame_count;
	if (is_jump(decoder, instruction))
		return step_jump(prologue, instruction);
	if (instruction->id == X86_INS_CALL)
		forget(prologue, ~CALLEE_SAVED_REGISTERS);
	else
		step_plain(prologue, instruction, registers_written(decoder, instruction));
	return true;
}

static bool run(struct prologue *prologue, struct decoder *decoder, const struct code *code)
{
	uint64_t end = code->address + code->size;

	for (unsigned int number = 0; number < REGISTER_COUNT; number++)
		prologue->registers[number] = (struct content){
			.origin = number,
			.size = number < GPR_COUNT ? GPR_SIZE : 2 * GPR_SIZE,
		};
	for (uint64_t address = code->address;;) {
		const cs_insn *instruction = decoder_decode(decoder, code, address);

		if (!instruction)
			return false;
		address += instruction->size;
		if (address == end)
			return true;
		if (!step(prologue, decoder, instruction))
			return false;
	}
}

static bool follow(struct prologue *prologue, const struct code *code)
{
	struct decoder decoder;

	if (!disassembler_init(&decoder))
		return false;
	bool is_understood = run(prologue, &decoder, code);
	disassembler_deinit(&decoder);
	return is_understood;
}

struct prologue *prologue_create(const struct code *code)
{
	if (is_harmless(code))
		return NULL;

	struct prologue *prologue = xcalloc(1, sizeof(*prologue));
	if (!follow(prologue, code)) {
		vector_deinit(&prologue->spills);
		*prologue = (struct prologue){0};
	}
	return prologue;
}

void prologue_destroy(struct prologue *prologue)
{
	if (prologue)
		vector_deinit(&prologue->spills);
	free(prologue);
}

static bool holds(const struct content *content, const struct place_part *part)
{
	return content->origin == register_dwarf_number(part) &&
	       content->size >= part->offset + part->size;
}

static bool find_in_register(const struct prologue *prologue, unsigned int number,
			     struct place_part *part)
{
	struct place_part found;

	if (!holds(&prologue->registers[number], part) || !register_by_dwarf_number(number, &found))
		return false;
	part->source = found.source;
	part->number = found.number;
	return true;
}

static bool find_in_spill(const struct prologue *prologue, const struct spill *spill,
			  struct place_part *part)
{
	for (unsigned int base = 0; holds(&spill->content, part) && base < GPR_COUNT; base++) {
		struct stack_address address = prologue->registers[base].address;

		if (address.frame == spill->where.frame) {
			part->source = PLACE_MEMORY;
			part->number = base;
			part->offset += spill->where.offset - address.offset;
			return true;
		}
	}
	return false;
}

struct place_part prologue_move(const struct prologue *prologue, struct place_part part)
{
	if (!prologue || (part.source != PLACE_REGISTER && part.source != PLACE_VECTOR))
		return part;
	if (find_in_register(prologue, register_dwarf_number(&part), &part))
		return part;
	for (unsigned int number = 0; number < REGISTER_COUNT; number++) {
		if (find_in_register(prologue, number, &part))
			return part;
	}
	vector_for_each(spill, &prologue->spills) {
		if (find_in_spill(prologue, spill, &part))
			return part;
	}
	return (struct place_part){.source = PLACE_MISSING, .size = part.size};
}
