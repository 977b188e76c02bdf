#include "utils/patch/leaves.h"

#include "arch/x86_64/patch/instruction.h"

static bool stays_within(const struct code *code, const struct instruction *instruction)
{
	enum flow flow = instruction->form.flow;

	if (is_call(instruction) || flow == FLOW_INDIRECT_JUMP || flow == FLOW_PINNED)
		return false;
	return !target_of(instruction) || target_of(instruction) - code->address < code->size;
}

bool is_leaf_function(struct elf_module *module, const struct symbol *function, uint64_t site)
{
	const struct code code = {elf_module_bytes(module, function->address, function->size),
				  function->size, function->address};
	struct instruction_reader *reader = instruction_reader_create();
	struct instruction instruction = {.end = code.address};
	bool is_leaf = reader && code.bytes;

	while (is_leaf && instruction.end < code.address + code.size)
		is_leaf = instruction_read(reader, &code, instruction.end, &instruction) &&
			  (stays_within(&code, &instruction) ||
			   (is_call(&instruction) && instruction.end == site));
	instruction_reader_destroy(reader);
	return is_leaf;
}
