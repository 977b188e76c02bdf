/* Instructions as text, in Intel's syntax. */
#pragma once

#include "utils/base/error.h"
#include "utils/base/text.h"
#include "utils/pt/instruction.h"

struct disassembler;

/* `user` names what wants it, for the error. */
MUST_CHECK struct error *disassembler_create(const char *user, struct disassembler **disassembler);
void disassembler_destroy(struct disassembler *disassembler);

/* `size` is the instruction's own. What capstone does not know is shown as bytes. */
void disassemble(struct disassembler *disassembler, uint64_t address, const uint8_t *bytes,
		 size_t size, struct text *out);
/* `48 89 e5` */
void text_bytes(struct text *out, const uint8_t *bytes, size_t size);
