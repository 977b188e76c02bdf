/* Merges all that a file says about its functions and objects into one sorted list. */
#pragma once

#include "utils/symbols/dynamic.h"
#include "utils/symbols/elf_module.h"

struct symbol_table {
	symbol_vector symbols;
	struct string_table names;
};

/* `full` is the file that has the .symtab, or NULL. Some names are borrowed from `dynamic`. */
void symbol_table_init(struct symbol_table *table, const struct elf_file *file,
		       const struct elf_file *full, const struct dynamic *dynamic);
void symbol_table_deinit(struct symbol_table *table);
