/*
 * The records in a ring: one 64-bit word each. Assembly includes this file too.
 *
 *   a call    63..44 site       | 43..24 clock | 23..4 slot | 3..1 kind | 0 lap
 *   a value   63..8 value                      | 7..4 detail | 3..1 kind | 0 lap
 *
 * The slot is where the call's return address lies. It and the clock count from bases that earlier
 * records set. The lap bit differs each time round the ring, which tells new words from old ones.
 */
#pragma once

#define WORD_KIND_SHIFT 1
#define WORD_KIND_AND_LAP 0xf

#define WORD_CALLER 0 /* the return address of the entry that follows */
#define WORD_ENTRY 1
#define WORD_EXIT 2
#define WORD_TAIL 3    /* the call at this slot jumps to another function; it has no time */
#define WORD_PAYLOAD 4 /* some bytes for the entry or exit that follows */
#define WORD_CLOCK 5   /* a new clock base */
#define WORD_SLOT 6    /* a new slot base */
#define WORD_NOTE 7

#define WORD_SITE_SHIFT 44
#define WORD_CLOCK_SHIFT 24
#define WORD_SLOT_SHIFT 4
#define WORD_FIELD_MASK 0xfffff

/* Slots and bases count in eights. */
#define WORD_UNIT_SHIFT 3
#define WORD_CLOCK_SPAN (WORD_FIELD_MASK + 1)
#define WORD_SLOT_SPAN ((WORD_FIELD_MASK + 1) << WORD_UNIT_SHIFT)

/* Payloads and notes have 4 bits that describe a value of 56. */
#define WORD_DETAIL_SHIFT 4
#define WORD_VALUE_SHIFT 8
#define WORD_PAYLOAD_BYTES 7
/* A payload word's detail is its number of bytes less one. An eighth byte repeats the sign. */
#define PAYLOAD_FIRST 8 /* added in a payload's first word */
#define PAYLOAD_FIRST_BIT ((uint64_t)PAYLOAD_FIRST << WORD_DETAIL_SHIFT)

/*
 * A caller is a location if it lies in the file of the hook, and otherwise an address with this
 * bit. Either way its low 12 bits are those of the address.
 */
#define CALLER_FOREIGN_BIT 48
#define CALLER_LOW_BITS 0xfff

#define NOTE_PAUSE 0 /* ftr held the thread up for this many ticks, until the clock's base */
#define NOTE_FORK 1  /* a child with this serial number inherits the open calls */
#define NOTE_GAP 2   /* a call could not be recorded */
/* Between the slots of the first and the last, only those of the others may hold traced returns. */
#define NOTE_SURVEY_START 3
#define NOTE_SURVEY_RETURN 4 /* see survey_return */
#define NOTE_SURVEY_END 5
#define SURVEYED_RETURNS 32
#define NOTE_CHAIN 6    /* the next exit is followed by that of the call that jumped to it */
#define NOTE_START_UP 7 /* the next call of __cxa_atexit is gprof's, and not the program's */
/* See counter_plan.h. */
#define NOTE_READING 8
#define NOTE_COUNT 9
/* makecontext has been given a stack with these bounds. */
#define NOTE_STACK_LOW 10
#define NOTE_STACK_HIGH 11

#ifndef __ASSEMBLER__
#include <stdbool.h>
#include <stdint.h>

#define CALLER_FOREIGN (UINT64_C(1) << CALLER_FOREIGN_BIT)
#define CALLER_SIGNAL (CALLER_FOREIGN << 1) /* it returns from a signal handler */
#define CALLER_ROOT (CALLER_FOREIGN << 2)   /* no call instruction precedes it */

/* A slot, and enough of the address or caller in it to tell that from another. */
static inline uint64_t survey_return(uint64_t slot, uint64_t caller)
{
	return slot / sizeof(uint64_t) * (CALLER_LOW_BITS + 1) + (caller & CALLER_LOW_BITS);
}

static inline uint64_t word_of_call(unsigned int kind, uint32_t site)
{
	return kind << WORD_KIND_SHIFT | (uint64_t)site << WORD_SITE_SHIFT;
}

static inline uint64_t word_of_offsets(uint64_t slot_offset, uint64_t clock_offset)
{
	return slot_offset >> WORD_UNIT_SHIFT << WORD_SLOT_SHIFT | clock_offset << WORD_CLOCK_SHIFT;
}

static inline uint64_t word_of_base(unsigned int kind, uint64_t base)
{
	return kind << WORD_KIND_SHIFT | base >> WORD_UNIT_SHIFT << WORD_SLOT_SHIFT;
}

static inline uint64_t word_of_value(unsigned int kind, unsigned int detail, uint64_t value)
{
	return kind << WORD_KIND_SHIFT | detail << WORD_DETAIL_SHIFT | value << WORD_VALUE_SHIFT;
}

static inline unsigned int word_kind(uint64_t word)
{
	return (word >> WORD_KIND_SHIFT) & 7;
}

static inline uint32_t word_site(uint64_t word)
{
	return word >> WORD_SITE_SHIFT;
}

static inline uint64_t word_slot_offset(uint64_t word)
{
	return ((word >> WORD_SLOT_SHIFT) & WORD_FIELD_MASK) << WORD_UNIT_SHIFT;
}

static inline uint64_t word_clock_offset(uint64_t word)
{
	return (word >> WORD_CLOCK_SHIFT) & WORD_FIELD_MASK;
}

static inline uint64_t word_base(uint64_t word)
{
	return word >> WORD_SLOT_SHIFT << WORD_UNIT_SHIFT;
}

static inline unsigned int word_detail(uint64_t word)
{
	return (word >> WORD_DETAIL_SHIFT) & 15;
}

static inline uint64_t word_value(uint64_t word)
{
	return word >> WORD_VALUE_SHIFT;
}

static inline uint64_t word_of_bytes(uint64_t bytes, unsigned int count)
{
	return word_of_value(WORD_PAYLOAD, count - 1, bytes);
}

static inline uint64_t word_bytes(uint64_t word)
{
	return (int64_t)word >> WORD_VALUE_SHIFT;
}

static inline unsigned int word_byte_count(uint64_t word)
{
	return (word_detail(word) & ~PAYLOAD_FIRST) + 1;
}

/* True if one word holds all eight bytes, as it does those of pointers and of most numbers. */
static inline bool fits_in_word(uint64_t bytes)
{
	return (uint64_t)((int64_t)(bytes << 8) >> 8) == bytes;
}

/* Positions count words from the start of lap 1, so a ring of zeros holds nothing new. */
static inline uint64_t lap_bit(uint64_t position, uint64_t ring_size)
{
	return (position & ring_size) != 0;
}
#endif
