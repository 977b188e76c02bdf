#include "libmcount/payload.h"

#include "libmcount/capture.h"
#include "libmcount/counters.h"
#include "libmcount/session.h"
#include "utils/base/macros.h"

#define TRIES_WITH_SIGNALS 2

typedef uint64_t __attribute__((aligned(1), may_alias)) unaligned_word;

void payload_flush(struct payload *payload)
{
	if (!payload->count)
		return;
	payload->words[0] |= payload->first_flag;
	run_append_all(&payload->run, payload->words, payload->count);
	payload->count = 0;
	payload->first_flag = 0;
}

void payload_put(struct payload *payload, const void *bytes, size_t size)
{
	const uint8_t *next = bytes;
	uint64_t last = 0;

	size = MIN(size, payload->room);
	payload->room -= size;
	for (; size > WORD_PAYLOAD_BYTES; size -= WORD_PAYLOAD_BYTES, next += WORD_PAYLOAD_BYTES)
		payload_put_number(payload, *(const unaligned_word *)next, WORD_PAYLOAD_BYTES);
	for (size_t i = 0; i < size; i++)
		last |= (uint64_t)next[i] << (8 * i);
	if (size)
		payload_put_number(payload, last, size);
}

static inline bool try_to_write(struct writer *writer, uint64_t word, uintptr_t slot,
				const struct capture_job *job)
{
	struct payload payload; /* an initialiser would clear the words */

	payload.run = run_begin(writer);
	if (job->size) {
		payload.room = UINT16_MAX;
		payload.count = 0;
		payload.first_flag = PAYLOAD_FIRST_BIT;
		capture_values(job, slot, &payload);
		payload_flush(&payload);
	}
	if (UNLIKELY(job->plan && job->plan->counters))
		append_readings(&payload.run, job->plan, word, slot);
	if (word_kind(word) == WORD_ENTRY)
		run_append(&payload.run, word_of_value(WORD_CALLER, 0, job->caller));
	if (job->is_chained)
		run_append(&payload.run, word_of_value(WORD_NOTE, NOTE_CHAIN, 0));
	run_append_call(&payload.run, word, slot);
	return !payload.run.is_broken || !is_recording();
}

/* A timer may be faster than a long capture. */
static NOT_INLINED void write_undisturbed(struct writer *writer, uint64_t word, uintptr_t slot,
					  const struct capture_job *job)
{
	WITHOUT_SIGNALS;

	for (int i = 0; i < TRIES_WITH_SIGNALS; i++) {
		if (try_to_write(writer, word, slot, job))
			return;
	}
	count_loss(LOST_CALLS);
}

void write_call(struct writer *writer, uint64_t word, uintptr_t slot, const struct capture_job *job)
{
	for (int i = 0; i < TRIES_WITH_SIGNALS; i++) {
		if (try_to_write(writer, word, slot, job))
			return;
	}
	write_undisturbed(writer, word, slot, job);
}
