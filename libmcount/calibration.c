#include "libmcount/calibration.h"

#include "libmcount/session.h"
#include "libmcount/task.h"

#define RING_WORDS 1024
#define ROUNDS 5
/* A caller, an entry and an exit. */
#define CALL_WORDS 3

INTERNAL void call_repeatedly(int count);

/* Zeros unless the words end in nothing but calls, as a new clock base would spoil the sums. */
static struct hook_ticks sum_up(const uint64_t *words, size_t count)
{
	const uint64_t *first = words + count - CALL_WORDS * (size_t)CALIBRATION_CALLS - 1;
	struct hook_ticks ticks = {0};

	for (const uint64_t *exit = first; exit < words + count - 1; exit += CALL_WORDS) {
		if (word_kind(exit[0]) != WORD_EXIT || word_kind(exit[2]) != WORD_ENTRY)
			return (struct hook_ticks){0};
		ticks.outside += word_clock_offset(exit[2]) - word_clock_offset(exit[0]);
		ticks.inside += word_clock_offset(exit[3]) - word_clock_offset(exit[2]);
	}
	return ticks;
}

static struct hook_ticks measure(struct writer *writer)
{
	static uint64_t words[RING_WORDS];
	struct writer own = *writer;

	for (size_t i = 0; i < RING_WORDS; i++)
		STORE(words[i], 0);
	writer_use_words(writer, words, RING_WORDS, RING_WORDS);
	call_repeatedly(CALIBRATION_CALLS + 1);

	size_t count = writer->head - RING_WORDS;

	*writer = own;
	return count > CALL_WORDS * (size_t)CALIBRATION_CALLS ? sum_up(words, count)
							      : (struct hook_ticks){0};
}

void calibrate_hooks(void)
{
	WITHOUT_SIGNALS;
	struct writer *writer = current_writer();
	struct hook_ticks best = {0};

	if (!writer || !writer->ring || settings.counts_only || LOAD(session->hook_ticks.inside))
		return;
	for (int round = 0; round < ROUNDS; round++) {
		struct hook_ticks ticks = measure(writer);

		if (!best.inside ||
		    (ticks.inside && ticks.inside + ticks.outside < best.inside + best.outside))
			best = ticks;
	}
	session->hook_ticks = best;
}
