#include "libmcount/payload.h"

#include "libmcount/capture.h"
#include "libmcount/ring.h"
#include "libmcount/session.h"
#include "utils/base/macros.h"

#define TRIES_WITH_SIGNALS 2

struct payload {
	struct run run;
	uint64_t bytes; /* those that do not yet fill a word */
	unsigned int count;
	unsigned int first_flag;
	size_t room;
};

static void flush(struct payload *payload)
{
	unsigned int detail = payload->first_flag | payload->count;

	run_append(&payload->run, word_of_value(WORD_PAYLOAD, detail, payload->bytes));
	payload->bytes = 0;
	payload->count = 0;
	payload->first_flag = 0;
}

void payload_put(struct payload *payload, const void *bytes, size_t size)
{
	size = MIN(size, payload->room);
	payload->room -= size;
	for (size_t i = 0; i < size; i++) {
		if (payload->count == WORD_PAYLOAD_BYTES)
			flush(payload);
		payload->bytes |= (uint64_t)((const uint8_t *)bytes)[i] << (8 * payload->count++);
	}
}

static bool try_to_write(struct writer *writer, uint64_t word, uintptr_t slot,
			 const struct capture_job *job)
{
	struct payload payload = {run_begin(writer), 0, 0, PAYLOAD_FIRST, UINT16_MAX};

	if (job->size) {
		capture_values(job->program, job->size, job->registers, slot, &payload);
		flush(&payload);
	}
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
