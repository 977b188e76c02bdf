/*
 * Finds separate debug files on this machine. The roots searched are those in FTR_DEBUG_DIR, with
 * colons between them, and then /usr/lib/debug.
 */
#pragma once

#include "utils/symbols/elf_file.h"

/* By build id, else by .gnu_debuglink. NULL if there is none that belongs to this very file. */
struct elf_file *debug_file_find(const struct elf_file *file);
/* The file into which dwz moved what several debug files have in common, or NULL. */
struct elf_file *debug_file_find_shared(const struct elf_file *file);
