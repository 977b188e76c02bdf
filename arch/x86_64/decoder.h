/* Capstone, with a quick way to step over instructions. */
#pragma once

#include <capstone/capstone.h>

#include "arch/x86_64/linkage.h"
#include "utils/base/vector.h"

/* A trie of tables by the next byte. A step is another table's offset, 0, or ~(a value's index). */
struct heads {
	VECTOR(int32_t) steps;
	VECTOR(uint64_t) values;
};

struct decoder {
	csh handle;
	cs_insn *instruction;
	struct heads size_by_head;
};

/* False if this capstone was built without x86. */
bool disassembler_init(struct decoder *decoder);
void disassembler_deinit(struct decoder *decoder);

/* With details, valid until the next call. NULL outside the code and for what capstone lacks. */
const cs_insn *decoder_decode(struct decoder *decoder, const struct code *code, uint64_t address);
/* The size of that instruction, or 0. Many times faster, once its kind has been seen. */
size_t decoder_size(struct decoder *decoder, const struct code *code, uint64_t address);

/* Keeps a value for all instructions that differ from this one only in the numbers they hold. */
void remember_by_head(struct heads *heads, const cs_insn *instruction, uint64_t value);
void heads_deinit(struct heads *heads);

/* What was kept for the instruction that these bytes start with, or NULL. */
static inline const uint64_t *recall_by_head(const struct heads *heads, const uint8_t *bytes,
					     size_t size)
{
	int32_t step = 0;

	for (size_t i = 0; i < size && heads->steps.count; i++) {
		step = heads->steps.items[step + bytes[i]];
		if (step <= 0)
			break;
	}
	return step < 0 ? &heads->values.items[~step] : NULL;
}

bool is_instruction_prefix(uint8_t byte);
