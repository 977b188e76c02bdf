#include "arch/x86_64/linkage.h"

#include <string.h>

#include "arch/x86_64/opcodes.h"
#include "utils/base/macros.h"

enum {
	PREFIX_BND = 0xf2,
	REFERENCE_SIZE = 6, /* opcode, ModRM and displacement */
};

struct code code_slice(const struct code *code, uint64_t start, uint64_t end)
{
	uint64_t offset = MIN(start - code->address, code->size);

	return (struct code){code->bytes + offset, MIN(end - start, code->size - offset), start};
}

bool next_got_jump(const struct code *code, uint64_t low, uint64_t high, size_t *offset,
		   struct got_reference *reference)
{
	for (; *offset + REFERENCE_SIZE <= code->size; ++*offset) {
		const uint8_t *bytes = code->bytes + *offset;
		int32_t displacement;

		if (bytes[0] != OPCODE_INDIRECT || bytes[1] != MODRM_JUMP)
			continue;
		memcpy(&displacement, bytes + 2, sizeof(displacement));
		reference->start = code->address + *offset;
		reference->target = reference->start + REFERENCE_SIZE + displacement;
		if (reference->target >= low && reference->target < high) {
			++*offset;
			return true;
		}
	}
	return false;
}

uint64_t stub_start(const struct code *code, const struct got_reference *jump)
{
	static const uint8_t mov_to_r11d[] = {0x41, 0xbb}; /* mold passes the import's number so */
	const size_t mov_size = sizeof(mov_to_r11d) + sizeof(uint32_t);
	/* Stubs are aligned, so what lies before the boundary belongs to another. */
	size_t offset = jump->start - code->address;
	size_t lead = jump->start % 8;

	if (lead > offset)
		return jump->start;

	const uint8_t *first = code->bytes + offset - lead;

	if (lead == 2 && offset >= sizeof(endbr64) + mov_size &&
	    !memcmp(first - 8, endbr64, sizeof(endbr64)))
		return jump->start - sizeof(endbr64) - mov_size;
	if (first[0] == PREFIX_BND || !memcmp(first, endbr64, sizeof(endbr64)) ||
	    !memcmp(first, mov_to_r11d, sizeof(mov_to_r11d)))
		return jump->start - lead;
	return jump->start;
}

uint32_t stub_number(const struct code *code, const struct got_reference *jump)
{
	const uint8_t *end = code->bytes + (jump->start - code->address);
	uint32_t number;

	if (jump->start - stub_start(code, jump) < 6 || end[-6] != 0x41 || end[-5] != 0xbb)
		return 0;
	memcpy(&number, end - sizeof(number), sizeof(number));
	return number + 1;
}
