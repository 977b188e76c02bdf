/*
 * Capstone takes a microsecond an instruction. But an instruction's size follows from its head, the
 * bytes before any displacement or immediate, and a program has only a few thousand heads.
 */
#include "arch/x86_64/decoder.h"

#ifdef HAVE_CAPSTONE

#include <string.h>

#include "utils/base/macros.h"

/* A head's key is a 1 followed by its bytes. */
#define MAX_HEAD_SIZE (sizeof(uint64_t) - 1)

bool disassembler_init(struct decoder *decoder)
{
	*decoder = (struct decoder){0};
	if (cs_open(CS_ARCH_X86, CS_MODE_64, &decoder->handle) != CS_ERR_OK)
		return false;
	cs_option(decoder->handle, CS_OPT_DETAIL, CS_OPT_ON);
	decoder->instruction = cs_malloc(decoder->handle);
	return true;
}

void disassembler_deinit(struct decoder *decoder)
{
	cs_free(decoder->instruction, 1);
	cs_close(&decoder->handle);
	map_deinit(&decoder->size_by_head);
}

const cs_insn *decoder_decode(struct decoder *decoder, const struct code *code, uint64_t address)
{
	uint64_t offset = address - code->address;

	if (offset >= code->size)
		return NULL;

	const uint8_t *bytes = code->bytes + offset;
	size_t left = code->size - offset;

	if (!cs_disasm_iter(decoder->handle, &bytes, &left, &address, decoder->instruction))
		return NULL;
	return decoder->instruction;
}

bool is_instruction_prefix(uint8_t byte)
{
	static const uint8_t legacy[] = {0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65,
					 0x66, 0x67, 0xf0, 0xf2, 0xf3};
	const uint8_t rex = 0x40;

	return (byte & 0xf0) == rex || memchr(legacy, byte, sizeof(legacy));
}

void remember_by_head(struct map *heads, const cs_insn *instruction, uint64_t value)
{
	const cs_x86_encoding *encoding = &instruction->detail->x86.encoding;
	size_t head_size = encoding->disp_offset ? encoding->disp_offset : encoding->imm_offset;
	bool only_prefixes = true;
	uint64_t key = 1;

	if (!head_size)
		head_size = instruction->size;
	if (head_size > MAX_HEAD_SIZE)
		return;
	for (size_t i = 0; i < head_size; i++) {
		key = key << 8 | instruction->bytes[i];
		only_prefixes &= is_instruction_prefix(instruction->bytes[i]);
	}
	if (!only_prefixes)
		map_set(heads, key, value);
}

const uint64_t *recall_by_head(const struct map *heads, const uint8_t *bytes, size_t size)
{
	const uint64_t *value = NULL;
	uint64_t key = 1;

	for (size_t i = 0; !value && i < MIN(size, MAX_HEAD_SIZE); i++) {
		key = key << 8 | bytes[i];
		value = map_find(heads, key);
	}
	return value;
}

size_t decoder_size(struct decoder *decoder, const struct code *code, uint64_t address)
{
	uint64_t offset = address - code->address;

	if (offset >= code->size)
		return 0;

	size_t left = code->size - offset;
	const uint64_t *size = recall_by_head(&decoder->size_by_head, code->bytes + offset, left);

	if (size)
		return *size <= left ? *size : 0;

	const cs_insn *instruction = decoder_decode(decoder, code, address);

	if (!instruction)
		return 0;
	remember_by_head(&decoder->size_by_head, instruction, instruction->size);
	return instruction->size;
}

#endif
