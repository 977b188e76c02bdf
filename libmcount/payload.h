/* The values of one call, on their way into the ring. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "libmcount/capture.h"
#include "libmcount/ring.h"

#define PAYLOAD_BATCH 14

struct payload {
	struct run run;
	size_t room;  /* for notes, in bytes; what does not fit is dropped */
	size_t count; /* of `words` */
	uint64_t first_flag;
	uint64_t words[PAYLOAD_BATCH + 1];
};

void payload_flush(struct payload *payload);
void payload_put(struct payload *payload, const void *bytes, size_t size);

/* Adds the low `size` bytes of the number, which are 1 to 8. */
static inline void payload_put_number(struct payload *payload, uint64_t number, size_t size)
{
	size_t count = payload->count;

	if (size > WORD_PAYLOAD_BYTES && !fits_in_word(number)) {
		payload->words[count++] = word_of_bytes(number, WORD_PAYLOAD_BYTES);
		number >>= 8 * WORD_PAYLOAD_BYTES;
		size = 1;
	}
	payload->words[count++] = word_of_bytes(number, size);
	payload->count = count;
	if (count >= PAYLOAD_BATCH)
		payload_flush(payload);
}

/* Writes the payload and then the call's own word, again if a signal handler came between. */
void write_call(struct writer *writer, uint64_t word, uintptr_t slot,
		const struct capture_job *job);
