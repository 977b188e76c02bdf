/* What patching needs to know of an instruction, read fast enough to go through a whole program. */
#pragma once

#include "arch/x86_64/linkage.h"

enum flow {
	FLOW_ON,
	FLOW_NOP,
	FLOW_PINNED, /* it goes on too, but others may look at where it ran: syscall */
	FLOW_CALL,
	FLOW_INDIRECT_CALL,
	FLOW_BRANCH,
	FLOW_SHORT_BRANCH, /* jrcxz and loop, which have no long form */
	/* These do not go on to the next instruction. */
	FLOW_JUMP,
	FLOW_INDIRECT_JUMP,
	FLOW_RETURN,
	FLOW_TRAP,
};

/* What its memory operand counts from. */
enum operand_base {
	BASE_OTHER,
	BASE_CODE,
	BASE_STACK,
	BASE_FRAME,
};

enum operand_use {
	USE_CONTENT,
	USE_ADDRESS, /* lea */
};

enum stack_effect {
	EFFECT_NONE,
	EFFECT_PUSH,
	EFFECT_POP,
	EFFECT_POP_FRAME,
	EFFECT_ADD, /* `immediate` to the stack pointer */
	EFFECT_SUBTRACT,
	EFFECT_LOAD_STACK, /* with the address of the memory operand */
	EFFECT_LOAD_FRAME,
	EFFECT_STACK_TO_FRAME,
	EFFECT_FRAME_TO_STACK,
	EFFECT_LEAVE,
	EFFECT_ALIGN_STACK,
	EFFECT_LOSE_STACK,
	EFFECT_LOSE_FRAME,
};

/* The same for all instructions that differ only in the numbers they hold. */
struct form {
	uint8_t size;
	uint8_t flow;
	uint8_t base;
	uint8_t use;
	uint8_t effect;
	uint8_t modrm_offset; /* each of these is 0 if there is none */
	uint8_t displacement_offset;
	uint8_t immediate_offset;
};

struct instruction {
	struct form form;
	const uint8_t *bytes;
	uint64_t address;
	uint64_t end;
	int64_t displacement;
	int64_t immediate;
};

struct instruction_reader;

/* NULL if capstone was built without this CPU. */
struct instruction_reader *instruction_reader_create(void);
void instruction_reader_destroy(struct instruction_reader *reader);

/* False outside the code, and for an instruction that is not known. */
bool instruction_read(struct instruction_reader *reader, const struct code *code, uint64_t address,
		      struct instruction *instruction);

static inline bool goes_on(const struct instruction *instruction)
{
	return instruction->form.flow < FLOW_JUMP;
}

static inline bool is_call(const struct instruction *instruction)
{
	return instruction->form.flow == FLOW_CALL || instruction->form.flow == FLOW_INDIRECT_CALL;
}

static inline bool is_syscall(const struct instruction *instruction)
{
	return instruction->form.size == 2 && instruction->bytes[0] == 0x0f &&
	       instruction->bytes[1] == 0x05;
}

/* Where a direct call, jump or branch leads. Otherwise 0. */
static inline uint64_t target_of(const struct instruction *instruction)
{
	uint8_t flow = instruction->form.flow;
	bool is_direct = flow == FLOW_CALL || (flow >= FLOW_BRANCH && flow <= FLOW_JUMP);

	return is_direct ? instruction->end + instruction->immediate : 0;
}

/* The address in an operand that counts from the instruction. Otherwise 0. */
static inline uint64_t reference_of(const struct instruction *instruction)
{
	return instruction->form.base == BASE_CODE ? instruction->end + instruction->displacement
						   : 0;
}

/* What `add` or `lea` adds to a register. Otherwise 0. */
static inline uint64_t addend_of(const struct instruction *instruction)
{
	const struct form *form = &instruction->form;

	if (form->use == USE_ADDRESS)
		return form->base == BASE_CODE ? 0 : instruction->displacement;
	if (!form->immediate_offset)
		return 0;

	uint8_t opcode = instruction->bytes[(form->modrm_offset ?: form->immediate_offset) - 1];

	return opcode == 0x05 || opcode == 0x81 ? instruction->immediate : 0;
}

#define POINTER_REGISTERS 16

/* The register that `mov entry(%rip), %register` loads, or -1. */
static inline int register_loaded(const struct instruction *load)
{
	const uint8_t *bytes = load->bytes;
	bool is_load =
		load->form.base == BASE_CODE && (bytes[0] & 0xfb) == 0x48 && bytes[1] == 0x8b;

	return is_load ? (bytes[0] & 4) << 1 | (bytes[2] >> 3 & 7) : -1;
}

/* That of `call *%register` or `jmp *%register`, or -1. */
static inline int register_followed(const struct instruction *transfer)
{
	const uint8_t *modrm = transfer->bytes + transfer->form.modrm_offset;
	bool is_high = transfer->form.modrm_offset > 1 && (modrm[-2] & 0xf1) == 0x41;

	return *modrm >= 0xc0 ? is_high << 3 | (*modrm & 7) : -1;
}

/* True if its target is in its last four bytes, and so can be changed to any that is near. */
static inline bool has_long_reach(const struct instruction *instruction)
{
	return instruction->form.size - instruction->form.immediate_offset == sizeof(int32_t);
}

/* `add %base, %entry; jmp *%entry`, as a position-independent switch ends. */
static inline bool is_table_jump(const struct instruction *previous, const struct instruction *jump)
{
	const uint8_t *add = previous->bytes;
	uint8_t jump_operand = jump->bytes[jump->form.size - 1];

	return previous->form.size == 3 && (add[0] & 0xf8) == 0x48 && add[1] == 0x01 &&
	       add[2] >= 0xc0 && jump->bytes[jump->form.size - 2] == 0xff &&
	       jump_operand == (0xe0 | (add[2] & 7));
}

/* Where an entry of a position-independent jump table leads, or 0. */
uint64_t jump_table_target(const struct data_reader *data, uint64_t table, size_t index);
#define JUMP_TABLE_ENTRY_SIZE 4
