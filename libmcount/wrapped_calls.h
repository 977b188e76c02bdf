/*
 * Some calls into the C or C++ library return where no hook is. A callback may end by jumping
 * there, as `return strcmp(a, b)` does for qsort, and a very short function may have no room for
 * one. If nothing can tell the difference, the runtime then calls the function itself, and records
 * its end.
 */
#pragma once

#include "arch/x86_64/registers.h"

/* Sets the hook's argument to whether it is to call. That was the file's number and an import's. */
void hook_wrapping(const struct hook_registers *registers);
