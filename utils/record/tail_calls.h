#pragma once

#include "arch/x86_64/patch/instruction.h"
#include "utils/record/files.h"

/* False only if the function that holds this address surely never jumps to another. */
bool may_make_tail_call(struct instruction_reader *reader, struct code_file *file,
			uint64_t address);
