#include "arch/x86_64/linkage.h"

#include <emmintrin.h>
#include <string.h>

#include "arch/x86_64/opcodes.h"
#include "utils/base/macros.h"

enum {
	MODRM_MEMORY_MASK = 0xc7,
	MODRM_RIP_RELATIVE = 0x05,
	PREFIX_WIDE = 0x48,
	PREFIX_WIDE_MASK = 0xf8,
	PREFIX_BND = 0xf2,
	REFERENCE_SIZE = 6, /* opcode, ModRM and displacement */
};

struct code code_slice(const struct code *code, uint64_t start, uint64_t end)
{
	uint64_t offset = MIN(start - code->address, code->size);

	return (struct code){code->bytes + offset, MIN(end - start, code->size - offset), start};
}

static __m128i equals(__m128i bytes, uint8_t value)
{
	return _mm_cmpeq_epi8(bytes, _mm_set1_epi8((char)value));
}

/* Passes over whole blocks in which no opcode of ours has a %rip-relative operand. */
static size_t skip_to_candidate(const struct code *code, size_t offset)
{
	for (; offset + sizeof(__m128i) < code->size; offset += sizeof(__m128i)) {
		__m128i opcodes = _mm_loadu_si128((const void *)(code->bytes + offset));
		__m128i operands = _mm_loadu_si128((const void *)(code->bytes + offset + 1));
		__m128i ours = equals(opcodes, OPCODE_INDIRECT) | equals(opcodes, OPCODE_LOAD);
		__m128i relative = equals(operands & _mm_set1_epi8((char)MODRM_MEMORY_MASK),
					  MODRM_RIP_RELATIVE);
		unsigned int hits = _mm_movemask_epi8(ours & relative);

		if (hits)
			return offset + __builtin_ctz(hits);
	}
	return offset;
}

static bool decode(const struct code *code, size_t offset, struct got_reference *reference)
{
	const uint8_t *bytes = code->bytes + offset;
	int32_t displacement;

	reference->start = code->address + offset;
	reference->end = reference->start + REFERENCE_SIZE;
	memcpy(&displacement, bytes + 2, sizeof(displacement));
	reference->target = reference->end + displacement;

	if (bytes[0] == OPCODE_INDIRECT) {
		reference->kind = bytes[1] == MODRM_CALL ? GOT_CALL : GOT_JUMP;
		return bytes[1] == MODRM_CALL || bytes[1] == MODRM_JUMP;
	}
	reference->kind = GOT_LOAD;
	reference->start--;
	return bytes[0] == OPCODE_LOAD && (bytes[1] & MODRM_MEMORY_MASK) == MODRM_RIP_RELATIVE &&
	       offset && (bytes[-1] & PREFIX_WIDE_MASK) == PREFIX_WIDE;
}

bool next_got_reference(const struct code *code, uint64_t low, uint64_t high, size_t *offset,
			struct got_reference *reference)
{
	for (size_t at = *offset; (at = skip_to_candidate(code, at)) + REFERENCE_SIZE <= code->size;
	     at++) {
		if (decode(code, at, reference) && reference->target >= low &&
		    reference->target < high) {
			*offset = at + 1;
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
