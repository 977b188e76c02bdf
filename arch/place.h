/* Where the bytes of a value are, at the moment that a hook runs. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define WORD_SIZE sizeof(uint64_t)
#define PLACE_MAX_PARTS 8

enum place_source {
	PLACE_MISSING,
	PLACE_REGISTER,      /* general register `number` (as in DWARF), plus `offset` */
	PLACE_VECTOR,        /* vector register `number`, from byte `offset` */
	PLACE_EXTENDED,      /* extended floating-point register `number` */
	PLACE_STACK,         /* memory, `offset` bytes above the return address */
	PLACE_STACK_ADDRESS, /* the address of that memory */
	PLACE_MEMORY,        /* memory at general register `number` plus `offset` */
	PLACE_CONSTANT,      /* `offset` itself */
	PLACE_CODE_ADDRESS,  /* the address that the entry hook returns to, plus `offset` */
};

struct place_part {
	enum place_source source;
	unsigned int number;
	uint64_t size;
	int64_t offset;
};

/* The parts follow each other in the value; bytes past the last are missing. */
struct place {
	struct place_part parts[PLACE_MAX_PARTS];
	unsigned int count;
	bool is_indirect; /* the parts hold the value's address */
};

static inline void place_add(struct place *place, struct place_part part)
{
	if (place->count < PLACE_MAX_PARTS)
		place->parts[place->count++] = part;
}

/* True if the bytes come from the caller, in a register or on the stack. */
static inline bool place_part_is_passed(const struct place_part *part)
{
	return part->source == PLACE_REGISTER || part->source == PLACE_VECTOR ||
	       part->source == PLACE_STACK;
}

static inline struct place place_of(struct place_part part)
{
	return (struct place){.parts = {part}, .count = 1};
}
