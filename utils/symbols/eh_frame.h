/* The unwind table, which stripping leaves in place, tells where functions start and end. */
#pragma once

#include "utils/symbols/elf_file.h"
#include "utils/symbols/elf_module.h"

struct unwind_entry {
	uint64_t start;
	uint64_t end;
	uint64_t actions;      /* the address of its table of exception handlers, or 0 */
	bool starts_as_called; /* at `start`, the stack is as a call leaves it */
};

typedef VECTOR(struct unwind_entry) unwind_vector;

/* Appends them in the table's order. */
void eh_frame_list(const struct elf_file *file, unwind_vector *list);
/* Appends those that have a landing pad, and sorts them. */
void eh_frame_list_try_ranges(const struct elf_file *file, try_range_vector *ranges);
