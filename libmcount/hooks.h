/* The hooks' slow paths, which the assembly calls with every register saved. */
#pragma once

#include "arch/x86_64/registers.h"

void hook_after_prologue(const struct hook_registers *registers);
void hook_before_prologue(const struct hook_registers *registers);
void hook_library_call(const struct hook_registers *registers);
void hook_return(const struct hook_registers *registers);
void hook_paired_entry(const struct hook_registers *registers);
void hook_paired_exit(const struct hook_registers *registers);

/* Puts the real return address back in the slot, for a function that reads it. */
void release_slot(uintptr_t *slot);
