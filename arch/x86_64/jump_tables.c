/*
 * Position-independent code has
 *
 *	lea table(%rip), %base; ...; movslq (%base,%index,4), %to; add %base, %to; jmp *%to
 *
 * and other code has `jmp *table(,%index,8)`.
 */
#include "arch/x86_64/jump_tables.h"

#ifdef HAVE_CAPSTONE

struct table {
	uint64_t jump;
	uint64_t address;
	bool is_relative;
};

struct sweep {
	uint64_t constants[X86_REG_ENDING]; /* what a `lea` last put in each register */
	uint64_t indexed;                   /* the table that was read since the last jump */
	VECTOR(struct table) tables;
};

/* Spares capstone most instructions: only lea, movslq and the group of indirect jumps count. */
static bool may_matter(const uint8_t *bytes, size_t size)
{
	size_t i = 0;

	while (i + 1 < size && is_instruction_prefix(bytes[i]))
		i++;
	return bytes[i] == 0x8d || bytes[i] == 0x63 || bytes[i] == 0xff;
}

static void note_jump(struct sweep *sweep, uint64_t jump, const cs_x86_op *to)
{
	if (to->type == X86_OP_REG && sweep->indexed)
		vector_push(&sweep->tables, ((struct table){jump, sweep->indexed, true}));
	if (to->type == X86_OP_MEM && !to->mem.base && to->mem.scale == sizeof(uint64_t))
		vector_push(&sweep->tables, ((struct table){jump, to->mem.disp, false}));
	sweep->indexed = 0;
}

static void note_instruction(struct sweep *sweep, const cs_insn *instruction)
{
	const cs_x86_op *to = &instruction->detail->x86.operands[0];
	const cs_x86_op *from = &instruction->detail->x86.operands[1];

	if (instruction->id == X86_INS_LEA && from->mem.base == X86_REG_RIP)
		sweep->constants[to->reg] =
			instruction->address + instruction->size + from->mem.disp;
	else if (instruction->id == X86_INS_MOVSXD && from->type == X86_OP_MEM &&
		 from->mem.scale == sizeof(int32_t))
		sweep->indexed = sweep->constants[from->mem.base];
	else if (instruction->id == X86_INS_JMP)
		note_jump(sweep, instruction->address, to);
}

static void find_tables(struct decoder *decoder, const struct code *function, struct sweep *sweep)
{
	size_t size;

	for (size_t at = 0; (size = decoder_size(decoder, function, function->address + at));
	     at += size) {
		if (!may_matter(function->bytes + at, size))
			continue;

		const cs_insn *instruction =
			decoder_decode(decoder, function, function->address + at);

		if (instruction)
			note_instruction(sweep, instruction);
	}
}

static uint64_t next_table_address(const struct sweep *sweep, const struct table *table)
{
	uint64_t next = UINT64_MAX;

	vector_for_each(other, &sweep->tables) {
		if (other->address > table->address)
			next = MIN(next, other->address);
	}
	return next;
}

/* Zero if there is no such entry. */
static uint64_t read_target(const struct data_reader *data, const struct table *table,
			    uint64_t entry)
{
	uint64_t absolute;
	int32_t distance;

	if (!table->is_relative)
		return data->read(data->context, entry, sizeof(absolute), &absolute) ? absolute : 0;
	if (!data->read(data->context, entry, sizeof(distance), &distance))
		return 0;
	return table->address + distance;
}

void jump_tables_list(struct decoder *decoder, const struct code *function,
		      const struct data_reader *data, case_vector *cases)
{
	struct sweep sweep = {0};

	find_tables(decoder, function, &sweep);
	vector_for_each(table, &sweep.tables) {
		uint64_t end = next_table_address(&sweep, table);
		size_t entry_size = table->is_relative ? sizeof(int32_t) : sizeof(uint64_t);

		for (uint64_t entry = table->address; entry < end; entry += entry_size) {
			uint64_t target = read_target(data, table, entry);

			/* clang sends impossible cases to the very end. */
			if (!target || target - function->address > function->size)
				break;
			if (target - function->address < function->size)
				vector_push(cases, ((struct jump_case){table->jump, target}));
		}
	}
	vector_deinit(&sweep.tables);
}

#endif
