/* Finds functions in the DWARF of one file, reading no more of it than the questions need. */
#pragma once

#ifdef HAVE_LIBDW

#include <elfutils/libdw.h>

#include "utils/symbols/elf_file.h"
#include "utils/symbols/elf_module.h"

struct debug_info;

/* NULL if the file has no DWARF. The file must outlive the result. */
struct debug_info *debug_info_create(struct elf_file *file);
void debug_info_destroy(struct debug_info *info);

/* To be asked before anything else: see elf_file_is_intact. */
bool debug_info_is_intact(struct debug_info *info);
bool debug_info_function(struct debug_info *info, uint64_t entry, Dwarf_Die *die);
bool debug_info_locate(struct debug_info *info, uint64_t entry, struct source_location *location);
void debug_info_lines(struct debug_info *info, uint64_t address, uint64_t size, line_vector *lines);

#endif
