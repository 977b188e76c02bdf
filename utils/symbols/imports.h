/* Finds the instructions through which a module calls the functions of others. */
#pragma once

#include "utils/symbols/dynamic.h"
#include "utils/symbols/elf_module.h"

/* Fills an empty list. The names are borrowed from `dynamic`. */
void imports_find(const struct elf_file *file, const struct dynamic *dynamic,
		  const symbol_vector *symbols, struct imports *imports);
