/*
 * An instruction that has moved to a stub faults there. The program's handler is shown the
 * instruction's own address, as a sanitizer's report or a table of fix-ups needs.
 */
#pragma once

#include "libmcount/system.h"

/* Once, before the program has set any handler. */
void translate_faults(void);

/* Where a handler of such a fault returns to. */
extern INTERNAL const char fault_handler_return[];
