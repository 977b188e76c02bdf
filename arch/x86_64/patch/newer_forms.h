/* The instructions that capstone 4 lacks or misreads: AVX-512 and those of shadow stacks. */
#pragma once

#include "arch/x86_64/patch/instruction.h"

/* False if the code starts with none of them. */
bool read_newer_form(const struct code *code, struct form *form);
