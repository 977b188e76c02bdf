/* What the loader reads. It is found through the segments, so it needs no section headers. */
#pragma once

#include "utils/base/map.h"
#include "utils/symbols/elf_file.h"

/* A copy of an ELF string table, with a terminator added. */
struct string_table {
	char *data;
	size_t size;
};

void string_table_init(struct string_table *table, const Elf_Data *data);

/* An offset outside the table gives an empty string. */
static inline char *string_table_at(const struct string_table *table, uint64_t offset)
{
	return table->data + MIN(offset, table->size);
}

struct dynamic {
	struct map tags; /* DT_* to its value */
	struct string_table strings;
	VECTOR(GElf_Sym) symbols;
	struct map version_files; /* a version's number to the name of its library in `strings` */
};

void dynamic_init(struct dynamic *dynamic, struct elf_file *file);
void dynamic_deinit(struct dynamic *dynamic);

/* Zero if the tag is absent. */
uint64_t dynamic_tag(const struct dynamic *dynamic, uint64_t tag);
bool dynamic_has_text_relocations(const struct dynamic *dynamic);
/* Whether it has a global symbol of this name that is defined, or one that is not. */
bool dynamic_has_symbol(const struct dynamic *dynamic, const char *name, bool defined);
/* The library that a symbol's version names, or NULL. */
const char *dynamic_symbol_library(const struct dynamic *dynamic, const struct elf_file *file,
				   size_t index);

typedef VECTOR(GElf_Rela) relocation_vector;

/* Those of the data, and then those of the PLT. The caller owns the vector. */
relocation_vector dynamic_relocations(const struct dynamic *dynamic, const struct elf_file *file);
