#include "libmcount/calibration.h"

#include "arch/x86_64/runtime/code_shape.h"
#include "libmcount/edges.h"
#include "libmcount/session.h"
#include "libmcount/task.h"

#define RING_WORDS 512
#define ROUNDS 5

extern INTERNAL const char plain_function[], plain_site[];
extern INTERNAL const char rerouted_function[], rerouted_site[];
extern INTERNAL const char repeated_return[];
INTERNAL void call_repeatedly(const char *function, int count);

/* Nearly all of the hooks' cost is in busy functions, so their form is the one to measure. */
static bool is_busy_form_rerouted(void)
{
	return settings.rerouting != REROUTE_NONE;
}

static bool add_edge(void)
{
	const struct edge edge = {
		.site = (uintptr_t)(is_busy_form_rerouted() ? rerouted_site : plain_site),
		.key = (uintptr_t)repeated_return,
		.jump = (uintptr_t)repeated_return,
		.real_return = (uintptr_t)repeated_return,
		.opens = is_busy_form_rerouted(),
		.slot_rule = SLOT_ON_TOP,
	};

	return edge_add(&edge, edge.opens ? THUNK_PREDICTED : THUNK_PLAIN);
}

/* Zeros unless the words end in nothing but calls, as a new clock base would spoil the sums. */
static struct hook_ticks sum_up(const uint64_t *words, size_t count)
{
	const uint64_t *first = words + count - 2 * (size_t)CALIBRATION_CALLS - 1;
	struct hook_ticks ticks = {0};

	for (const uint64_t *exit = first; exit < words + count - 1; exit += 2) {
		if (word_kind(exit[0]) != WORD_EXIT || word_kind(exit[1]) != WORD_ENTRY)
			return (struct hook_ticks){0};
		ticks.outside += word_clock_offset(exit[1]) - word_clock_offset(exit[0]);
		ticks.inside += word_clock_offset(exit[2]) - word_clock_offset(exit[1]);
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
	call_repeatedly(is_busy_form_rerouted() ? rerouted_function : plain_function,
			CALIBRATION_CALLS + 1);

	size_t count = writer->head - RING_WORDS;

	*writer = own;
	return count > 2 * (size_t)CALIBRATION_CALLS ? sum_up(words, count)
						     : (struct hook_ticks){0};
}

void calibrate_hooks(void)
{
	WITHOUT_SIGNALS;
	struct writer *writer = current_writer();
	struct hook_ticks best = {0};

	if (!writer || !writer->ring || settings.entries_only || settings.counts_only ||
	    LOAD(session->hook_ticks.inside) || !add_edge())
		return;
	for (int round = 0; round < ROUNDS; round++) {
		struct hook_ticks ticks = measure(writer);

		if (!best.inside ||
		    (ticks.inside && ticks.inside + ticks.outside < best.inside + best.outside))
			best = ticks;
	}
	session->hook_ticks = best;
}
