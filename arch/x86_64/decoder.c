/*
 * Capstone takes a microsecond an instruction. But an instruction's size follows from its head, the
 * bytes before any displacement or immediate, and a program has only a few thousand heads.
 */
#include "arch/x86_64/decoder.h"

#include <string.h>

#include "utils/base/macros.h"

#define HEAD_TABLE_SIZE 256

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
	heads_deinit(&decoder->size_by_head);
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

void heads_deinit(struct heads *heads)
{
	vector_deinit(&heads->steps);
	vector_deinit(&heads->values);
}

void remember_by_head(struct heads *heads, const cs_insn *instruction, uint64_t value)
{
	const cs_x86_encoding *encoding = &instruction->detail->x86.encoding;
	size_t head_size = encoding->disp_offset ?: (encoding->imm_offset ?: instruction->size);
	size_t prefixes = 0;
	size_t table = 0;

	while (prefixes < head_size && is_instruction_prefix(instruction->bytes[prefixes]))
		prefixes++;
	if (prefixes == head_size)
		return;
	vector_extend_to(&heads->steps, HEAD_TABLE_SIZE);
	for (size_t i = 0; i + 1 < head_size; i++) {
		size_t step = table + instruction->bytes[i];

		if (heads->steps.items[step] < 0)
			return;
		if (!heads->steps.items[step]) {
			heads->steps.items[step] = (int32_t)heads->steps.count;
			vector_extend_to(&heads->steps, heads->steps.count + HEAD_TABLE_SIZE);
		}
		table = heads->steps.items[step];
	}
	heads->steps.items[table + instruction->bytes[head_size - 1]] =
		~(int32_t)heads->values.count;
	vector_push(&heads->values, value);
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
