/* A module's DWARF, from the file itself or from its separate debug file. */
#pragma once

#ifdef HAVE_LIBDW

#include <elfutils/libdw.h>

#include "utils/symbols/elf_module.h"

/*
 * The concrete subprogram whose entry is at this address. Only its own compile unit is read, and
 * only once. The DIE may lie in a split unit, and its origin in another unit or file.
 */
bool elf_module_function_die(struct elf_module *module, uint64_t address, Dwarf_Die *die);

#endif
