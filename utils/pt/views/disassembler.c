#include "utils/pt/views/disassembler.h"

#include "arch/x86_64/decoder.h"
#include "utils/base/memory.h"

void text_bytes(struct text *out, const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		text_printf(out, "%s%02x", i ? " " : "", bytes[i]);
}

struct disassembler {
	struct decoder decoder;
};

struct error *disassembler_create(const char *user, struct disassembler **disassembler)
{
	AUTO_FREE struct disassembler *created = xcalloc(1, sizeof(*created));

	if (!disassembler_init(&created->decoder))
		return error_create(ERROR_UNSUPPORTED, "%s needs a capstone that knows x86", user);
	*disassembler = TAKE(created);
	return NULL;
}

void disassembler_destroy(struct disassembler *disassembler)
{
	if (disassembler)
		disassembler_deinit(&disassembler->decoder);
	free(disassembler);
}

void disassemble(struct disassembler *disassembler, uint64_t address, const uint8_t *bytes,
		 size_t size, struct text *out)
{
	struct code code = {.bytes = bytes, .size = size, .address = address};
	const cs_insn *known = decoder_decode(&disassembler->decoder, &code, address);

	if (known && known->size == size) {
		text_printf(out, "%s%s%s", known->mnemonic, *known->op_str ? " " : "",
			    known->op_str);
	} else {
		text_puts(out, "(unknown) ");
		text_bytes(out, bytes, size);
	}
}
