#include "arch/x86_64/runtime/trampoline_unwind.h"

#include <assert.h>
#include <stddef.h>

#include "libmcount/strings.h"

static_assert(ORIGIN_SPAN == 16 && sizeof(struct origin) == 20 &&
		      offsetof(struct origin, base) == 16 && STEP_OFFSET == 0x1f &&
		      STEP_WORDS_SHIFT == 5 && STEP_RED_ZONE == 0x80,
	      "the expressions below describe struct origin");
static_assert(STEP_CALLED == 0x1f, "and test for this offset");

#define PUT(next, literal) put(next, literal, sizeof(literal) - 1)

static uint8_t *put(uint8_t *next, const void *bytes, size_t size)
{
	copy_bytes(next, bytes, size);
	return next + size;
}

static uint8_t *put_word(uint8_t *next, uint64_t word)
{
	return put(next, &word, sizeof(word));
}

/* Leaves the address of the origin of pc, and above it the step. */
static uint8_t *put_look_up(uint8_t *next, uintptr_t code, uintptr_t origins)
{
	next = PUT(next, "\x80\0\x34\x25\x44\x1e\x0e"); /* (pc >> 4) * 20 + ... */
	next = put_word(next, origins - code / ORIGIN_SPAN * sizeof(struct origin));
	return PUT(next, "\x22\x12\x80\0\x3f\x1a\x22\x94\x01"); /* its byte at pc & 15 */
}

static void put_rules(uint8_t *next, uintptr_t code, uintptr_t origins, uintptr_t bias)
{
	/* DW_CFA_def_cfa_expression: rsp + (step & 0x80) + (step >> 2 & 0x18) */
	uint8_t *expression = PUT(next, "\x0f\0");

	next = put_look_up(expression, code, origins);
	next = PUT(next, "\x12\x08\x80\x1a\x16\x32\x25\x48\x1a\x22\x77\0\x22");
	expression[-1] = next - expression;

	/* DW_CFA_val_expression for rip, which starts with the CFA on the stack. */
	expression = PUT(next, "\x16\x10\0");
	next = put_look_up(expression, code, origins);
	next = PUT(next, "\x4f\x1a\x12\x4f\x2e\x28\x08\0"); /* if the offset is STEP_CALLED... */
	next = PUT(next, "\x13\x13\x38\x1c\x06\x2f\x10\0"); /* ...the word below the CFA */
	/* Or else offset + base + bias + 1, as unwinders take 1 off. */
	next = PUT(next, "\x16\x23\x10\x94\x04\x22\x0e");
	next = put_word(next, bias + 1);
	next = PUT(next, "\x22");
	expression[-1] = next - expression;
}

void trampoline_unwind_init(struct trampoline_unwind *unwind, uintptr_t code, uint64_t code_size,
			    const struct origin *origins, uintptr_t bias)
{
	/* The common entry: version 1, no letters, factors of 1 and -8, and rip as register 16. */
	uint8_t *entry = PUT(unwind->frames, "\x0c\0\0\0\0\0\0\0\x01\0\x01\x78\x10\0\0\0");
	uint8_t *next = PUT(entry, "\0\0\0\0\x14\0\0\0");

	next = put_word(next, code);
	next = put_word(next, code_size);
	put_rules(next, code, (uintptr_t)origins, bias);
	/* The entry takes all the room but for the zero that ends the table. */
	*entry = unwind->frames + sizeof(unwind->frames) - entry - 2 * sizeof(uint32_t);

	/* Version 1 and the usual encodings; the distance to the frames; a table of one entry. */
	unwind->index[0] = 0x3b031b01;
	unwind->index[1] = unwind->frames - (uint8_t *)&unwind->index[1];
	unwind->index[2] = 1;
	unwind->index[3] = code - (uintptr_t)unwind->index;
	unwind->index[4] = entry - (uint8_t *)unwind->index;
}
