/* Tells whether a function can lead to any other call. */
#pragma once

#include "utils/symbols/elf_module.h"

/* True if it surely calls nothing but the hook that returns to `site`, and jumps nowhere else. */
bool is_leaf_function(struct elf_module *module, const struct symbol *function, uint64_t site);
