/* What a file's data says about its code. */
#pragma once

#include "utils/symbols/dynamic.h"
#include "utils/symbols/elf_module.h"

/* Appends every address in the range that the data may hold, or that another file can look up. */
void list_code_pointers(const struct elf_file *file, const struct dynamic *dynamic,
			struct address_range code, address_vector *pointers);
