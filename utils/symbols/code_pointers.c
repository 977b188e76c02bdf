#include "utils/symbols/code_pointers.h"

#ifndef DT_RELR
#define DT_RELR 36
#endif

/* One that is all zeros if the relocation names none. */
static GElf_Sym symbol_of(const struct dynamic *dynamic, const GElf_Rela *relocation)
{
	size_t index = GELF_R_SYM(relocation->r_info);

	return index < dynamic->symbols.count ? dynamic->symbols.items[index] : (GElf_Sym){0};
}

static void add_if_within(address_vector *pointers, struct address_range code, uint64_t address)
{
	if (address >= code.start && address < code.end)
		vector_push(pointers, address);
}

static void add_words(const struct elf_file *file, const GElf_Phdr *segment,
		      struct address_range code, address_vector *pointers)
{
	struct bytes bytes = elf_file_bytes_from(file, segment->p_vaddr);
	uint64_t word;

	for (size_t at = -segment->p_vaddr % sizeof(word); at + sizeof(word) <= bytes.left;
	     at += sizeof(word)) {
		memcpy(&word, bytes.next + at, sizeof(word));
		add_if_within(pointers, code, word);
	}
}

/* Otherwise each pointer in it has a relocation that holds its value. */
static bool holds_bare_pointers(const struct elf_file *file, const struct dynamic *dynamic,
				const GElf_Phdr *segment)
{
	return segment->p_type == PT_LOAD &&
	       (file->header.e_type == ET_EXEC ||
		(segment->p_flags & PF_W && dynamic_tag(dynamic, DT_RELR)));
}

void list_code_pointers(const struct elf_file *file, const struct dynamic *dynamic,
			struct address_range code, address_vector *pointers)
{
	relocation_vector relocations = dynamic_relocations(dynamic, file);

	vector_for_each(relocation, &relocations)
		add_if_within(pointers, code,
			      symbol_of(dynamic, relocation).st_value + relocation->r_addend);
	vector_deinit(&relocations);
	vector_for_each(symbol, &dynamic->symbols)
		add_if_within(pointers, code, symbol->st_value);
	vector_for_each(segment, &file->segments) {
		if (holds_bare_pointers(file, dynamic, segment))
			add_words(file, segment, code, pointers);
	}
}
