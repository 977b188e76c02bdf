#include "arch/x86_64/patch/opening.h"

#include <string.h>

#include "arch/x86_64/opcodes.h"
#include "utils/base/macros.h"

#define OPCODE_XBEGIN_OPERAND 0xf8

static uint64_t skip_endbr64(const struct code *code, uint64_t address)
{
	struct code head = code_slice(code, address, address + sizeof(endbr64));

	if (head.size == sizeof(endbr64) && !memcmp(head.bytes, endbr64, sizeof(endbr64)))
		return address + sizeof(endbr64);
	return address;
}

/* r12 has the same low bits in its number. */
static bool may_use_stack_pointer(const struct instruction *call)
{
	const uint8_t *modrm = call->bytes + call->form.modrm_offset;
	bool has_index_byte = *modrm >> 6 != 3 && (*modrm & 7) == 4;
	bool is_extended = call->form.modrm_offset > 1 && (modrm[-2] & 0xf1) == 0x41;

	return !is_extended && (modrm[has_index_byte] & 7) == 4;
}

static bool is_movable(const struct instruction *instruction, uint64_t jump_end)
{
	const struct form *form = &instruction->form;

	if (form->base == BASE_CODE && !form->displacement_offset)
		return false;
	switch (form->flow) {
	case FLOW_PINNED:
	case FLOW_TRAP:
		return false;
	case FLOW_SHORT_BRANCH:
		return instruction->bytes[form->immediate_offset - 1] != OPCODE_XBEGIN_OPERAND;
	case FLOW_INDIRECT_CALL:
		/* It must not return into the jump. */
		return instruction->end >= jump_end && !may_use_stack_pointer(instruction);
	default:
		return true;
	}
}

static bool is_padding(const struct code_map *map, uint64_t start, uint64_t end)
{
	struct instruction instruction;

	for (; start < end; start = instruction.end) {
		if (ways_to(map, start) & WAY_SYMBOL || !code_map_read(map, start, &instruction) ||
		    (instruction.form.flow != FLOW_NOP && *instruction.bytes != OPCODE_BREAKPOINT))
			return false;
	}
	return true;
}

static bool is_entered(const struct code_map *map, uint64_t start, uint64_t end)
{
	bool is_entered = ways_to(map, start) & (WAY_INNER | WAY_LANDING);

	while (++start < end)
		is_entered |= ways_to(map, start);
	return is_entered;
}

enum obstacle opening_read(const struct code_map *map, uint64_t start, uint64_t end,
			   struct opening *opening)
{
	uint64_t address = skip_endbr64(&map->code, start);
	uint64_t jump_end = address + JUMP_SIZE;
	struct instruction *instruction;

	*opening = (struct opening){.address = address, .end = address};
	do {
		instruction = &opening->instructions[opening->count++];
		if (opening->end >= end)
			return OBSTACLE_TOO_SHORT;
		if (!code_map_read(map, opening->end, instruction) ||
		    !is_movable(instruction, jump_end))
			return OBSTACLE_IMMOVABLE;
		opening->end = instruction->end;
	} while (opening->end < jump_end && goes_on(instruction));

	if (!is_padding(map, opening->end, jump_end))
		return opening->end < end ? OBSTACLE_ENTERED : OBSTACLE_TOO_SHORT;
	opening->end = MAX(opening->end, jump_end);
	return is_entered(map, start, opening->end) ? OBSTACLE_ENTERED : OBSTACLE_NONE;
}

bool opening_is_empty(const struct opening *opening)
{
	for (size_t i = 0; i < opening->count; i++) {
		if (opening->instructions[i].form.flow != FLOW_NOP)
			return false;
	}
	return true;
}

bool opening_is_prologue(const struct opening *opening)
{
	for (size_t i = opening->count; i-- > 1;) {
		enum stack_effect effect = opening->instructions[i].form.effect;

		if (effect == EFFECT_PUSH || effect == EFFECT_SUBTRACT ||
		    effect == EFFECT_STACK_TO_FRAME)
			return true;
		if (opening->instructions[i].form.flow != FLOW_NOP)
			return false;
	}
	return true;
}
