/* Where the recorder is in a ring, and what the records so far have set. */
#pragma once

#include "libmcount/shared.h"
#include "utils/base/text.h"
#include "utils/record/clock.h"
#include "utils/record/readings.h"
#include "utils/trace/writer.h"

/* Turns the clock bits of records into times, rounded to the trace's steps. */
struct clock_base {
	uint64_t time;       /* a whole number of steps... */
	uint64_t fraction;   /* ...and what is left of a step */
	uint64_t step_scale; /* steps for each tick; both have CLOCK_SCALE_BITS of fraction */
};

struct pause {
	uint64_t end;
	uint64_t duration;
};

struct ring_cursor {
	struct ring *ring;
	const uint64_t *words;
	uint64_t size;
	uint64_t position;
	bool is_last_lap; /* its owner gets no more room */
	uint64_t slot_base;
	struct clock_base clock_base;
	uint64_t time; /* of the last call record */
	struct text payload;
	struct arrived_readings readings;
	uint64_t caller;             /* of the next entry */
	bool is_chained;             /* the next exit is: see NOTE_CHAIN */
	bool is_starting_up;         /* see NOTE_START_UP */
	uint64_t stack_low;          /* from the last NOTE_STACK_LOW */
	VECTOR(struct pause) pauses; /* these two are yet to be marked */
	uint64_t lost_calls;
	/* From ring_look_ahead: no call before that position is later than that time. */
	uint64_t seen_position;
	uint64_t seen_time;
	uint64_t switch_time; /* NO_TIME_LIMIT if it saw no call that may switch tracing */
};

static inline uint64_t time_of_word(const struct clock_base *base, uint64_t word)
{
	uint64_t steps = base->fraction + word_clock_offset(word) * base->step_scale;

	return base->time + (steps >> CLOCK_SCALE_BITS) * TRACE_CLOCK_STEP;
}

/* The payload needs room for 8 more bytes. Returns its new size. */
static inline size_t add_payload_word(uint8_t *payload, size_t size, uint64_t word)
{
	uint64_t bytes = word_bytes(word);

	size = word & PAYLOAD_FIRST_BIT ? 0 : size;
	memcpy(payload + size, &bytes, sizeof(bytes));
	return MIN(size + word_byte_count(word), UINT16_MAX);
}
