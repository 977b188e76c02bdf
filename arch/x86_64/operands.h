/* Capstone's registers, by their numbers in DWARF. */
#pragma once

#include "arch/x86_64/convention.h"
#include "arch/x86_64/decoder.h"

/* The register that this one is the whole or a part of, or NO_REGISTER. */
unsigned int register_number(unsigned int name);
/* The register that starts with the operand's bytes, or NO_REGISTER: so not for `ah`. */
unsigned int operand_register(const cs_x86_op *operand);

/* True if it only copies its second operand to its first, perhaps widening it. */
bool is_move(const cs_insn *instruction);
/* The registers that it may change, and those whose values it surely uses. */
register_set registers_written(const struct decoder *decoder, const cs_insn *instruction);
register_set registers_read(const cs_insn *instruction);
bool is_jump(const struct decoder *decoder, const cs_insn *instruction);
