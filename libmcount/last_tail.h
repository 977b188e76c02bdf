/*
 * A callback may end by jumping into the C library, as `return strcmp(a, b)` does for qsort. Its
 * return then passes through no patched code. If nothing can tell the difference, the runtime calls
 * that function instead, and records the end when it returns.
 */
#pragma once

#include "arch/x86_64/registers.h"

/* Sets the hook's argument to whether it is to call. That was the file's number and an import's. */
void hook_last_tail(const struct hook_registers *registers);
