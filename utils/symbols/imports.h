/* Finds the GOT entries and the PLT stubs through which a module calls the functions of others. */
#pragma once

#include "utils/symbols/dynamic.h"
#include "utils/symbols/elf_module.h"

/* Fills an empty list. The names are borrowed from `dynamic`. */
void imports_find(const struct elf_file *file, const struct dynamic *dynamic,
		  struct imports *imports);
/* The one with this GOT entry, or NULL. */
struct import *import_with_got_entry(const import_vector *list, uint64_t address);
