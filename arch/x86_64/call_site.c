#include "arch/x86_64/call_site.h"

#include <string.h>

#include "arch/x86_64/decoder.h"
#include "arch/x86_64/opcodes.h"

bool next_call_site(const struct code *code, size_t *offset, struct call_site *site)
{
	while (*offset + 1 < code->size) {
		const uint8_t *bytes = code->bytes + *offset;
		size_t left = code->size - (*offset)++;
		int32_t distance;

		site->address = code->address + (bytes - code->bytes);
		if (bytes[0] == OPCODE_SHORT_JUMP) {
			site->target = site->address + 2 + (int8_t)bytes[1];
			return true;
		}
		if ((bytes[0] == OPCODE_CALL || bytes[0] == OPCODE_JUMP) &&
		    left > sizeof(distance)) {
			memcpy(&distance, bytes + 1, sizeof(distance));
			site->target = site->address + 1 + sizeof(distance) + distance;
			return true;
		}
	}
	return false;
}

static bool starts_instruction(const struct code *function, uint64_t site)
{
	uint64_t address = function->address;
	struct decoder decoder;

	if (disassembler_init(&decoder)) {
		for (size_t size = 1; size && address < site; address += size)
			size = decoder_size(&decoder, function, address);
		disassembler_deinit(&decoder);
	}
	return address == site;
}

bool call_site_result_use(const struct code *caller, uint64_t site, struct register_use *use)
{
	uint8_t opcode = caller->bytes[site - caller->address];

	if (opcode == OPCODE_CALL)
		*use = register_use_from(caller, site + 1 + sizeof(int32_t), RESULT_REGISTERS);
	else
		*use = (struct register_use){.returned = RESULT_REGISTERS};
	/* Two bytes can look like a jump to a function by chance. Five do not. */
	return opcode != OPCODE_SHORT_JUMP || starts_instruction(caller, site);
}
