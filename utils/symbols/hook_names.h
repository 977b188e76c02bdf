/* The functions that compilers and the C runtime call on a program's behalf. */
#pragma once

#include "utils/symbols/elf_module.h"

/* Instrumented code calls one of these as each function starts. */
bool is_entry_hook(const char *name);
/* Those, and the others that are not the program's own library calls. */
bool is_runtime_hook(const char *name);

bool module_calls_entry_hook(struct elf_module *module);
