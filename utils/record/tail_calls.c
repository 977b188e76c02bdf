#include "utils/record/tail_calls.h"

struct search {
	struct instruction_reader *reader;
	struct code_file *file;
	const struct symbol *function;
	const struct symbol *cold_part; /* NULL until a jump leads there */
};

static bool stays_inside(struct search *search, uint64_t target)
{
	const struct symbol *function = search->function;

	if (target > function->address && target - function->address < function->size)
		return true;
	if (target == function->address || code_file_function(search->file, target) != function)
		return false;

	const struct symbol *part = symbol_holding(elf_module_symbols(search->file->elf), target);

	search->cold_part = search->cold_part ?: part;
	return part == search->cold_part;
}

static bool may_leave(struct search *search, const struct symbol *part)
{
	struct code code = {elf_module_bytes(search->file->elf, part->address, part->size),
			    part->size, part->address};
	struct instruction previous = {0};
	struct instruction next;

	if (!code.bytes)
		return true;
	for (uint64_t address = code.address; address < code.address + code.size;
	     address = next.end) {
		if (!instruction_read(search->reader, &code, address, &next))
			return true;
		if (next.form.flow == FLOW_INDIRECT_JUMP && !is_table_jump(&previous, &next))
			return true;
		if (!is_call(&next) && target_of(&next) && !stays_inside(search, target_of(&next)))
			return true;
		previous = next;
	}
	return false;
}

bool may_make_tail_call(struct instruction_reader *reader, struct code_file *file, uint64_t address)
{
	struct search search = {reader, file, code_file_function(file, address), NULL};

	return !search.function || may_leave(&search, search.function) ||
	       (search.cold_part && may_leave(&search, search.cold_part));
}
