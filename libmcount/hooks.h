/* The hooks' slow paths, which the assembly calls with every register saved. */
#pragma once

#include "arch/x86_64/registers.h"

/* See enum hook_kind. */
void hook_entry(const struct hook_registers *registers);
void hook_open_entry(const struct hook_registers *registers);
void hook_exit(const struct hook_registers *registers);
void hook_tail(const struct hook_registers *registers);
void hook_pointer_call(const struct hook_registers *registers);
void hook_pointer_jump(const struct hook_registers *registers);
void hook_paired_entry(const struct hook_registers *registers);
void hook_paired_exit(const struct hook_registers *registers);

/* For code that could not be patched. Only its entries are recorded. */
void hook_unpatched_mcount(const struct hook_registers *registers);
void hook_unpatched_fentry(const struct hook_registers *registers);
