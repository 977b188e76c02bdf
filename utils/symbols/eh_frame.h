/* The unwind table, which stripping leaves in place, tells where functions start and end. */
#pragma once

#include "utils/symbols/elf_file.h"

/* Appends them in the table's order. */
void eh_frame_list_functions(const struct elf_file *file, range_vector *functions);
