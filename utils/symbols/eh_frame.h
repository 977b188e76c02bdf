/* The unwind table, which stripping leaves in place, tells where functions start and end. */
#pragma once

#include "utils/symbols/elf_file.h"
#include "utils/symbols/elf_module.h"

/* Appends them in the table's order. */
void eh_frame_list_functions(const struct elf_file *file, range_vector *functions);
/* Appends those that have a landing pad, and sorts them. */
void eh_frame_list_try_ranges(const struct elf_file *file, try_range_vector *ranges);
