/* Writes the stubs and the edits for a function that has been laid out. */
#pragma once

#include "arch/x86_64/patch/disassembly.h"

void rewrite_function(struct stubs *stubs, struct disassembly *listing);
