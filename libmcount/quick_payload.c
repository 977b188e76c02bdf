#include "libmcount/quick_payload.h"

#include "arch/x86_64/registers.h"
#include "libmcount/capture_program.h"
#include "libmcount/modules.h"
#include "libmcount/session.h"
#include "libmcount/task.h"
#include "utils/base/macros.h"

/* More are rare, and would make a call that starts afresh too costly. */
#define MOST_STEPS 24

static bool is_quick_step(struct capture_step step)
{
	if (step.operation == CAPTURE_SYMBOL)
		return !step.number;
	return step.operation == CAPTURE_REGISTER && !step.operand &&
	       saved_register_index(step.number) != REGISTER_NOT_SAVED;
}

bool is_quick_program(const uint8_t *program, size_t size)
{
	const struct capture_step *steps = (const struct capture_step *)program;
	size_t count = size / sizeof(*steps);

	for (size_t i = 0; i < count; i++) {
		if (!is_quick_step(steps[i]))
			return false;
	}
	return count && count <= MOST_STEPS;
}

static inline bool put(uint64_t *position, uint64_t word)
{
	return writer_put(&own_writer, (*position)++, word);
}

uint64_t write_quick_payload(const uint64_t *saved_registers, const struct edge *edge, bool is_exit)
{
	const struct function_plan *plan = (const void *)(session->plans + edge->plan);
	const struct capture_step *step =
		(const void *)(plan->programs + (is_exit ? plan->entry_size : 0));
	size_t count =
		MIN((is_exit ? plan->exit_size : plan->entry_size) / sizeof(*step), MOST_STEPS);
	uint64_t position = LOAD(own_writer.head);
	uint64_t first = PAYLOAD_FIRST_BIT;
	uint64_t word = 0;

	for (const struct capture_step *end = step + count; step < end; step++) {
		unsigned int size = step->size;

		if (UNLIKELY(step->operation == CAPTURE_SYMBOL)) {
			if (modules_symbol_at(word, false) != NO_SYMBOL)
				return 0;
			continue;
		}
		word = saved_registers[saved_register_index(step->number)];
		if (!size)
			continue;
		if (UNLIKELY(size > WORD_PAYLOAD_BYTES && !fits_in_word(word))) {
			if (!put(&position, first | word_of_bytes(word, WORD_PAYLOAD_BYTES)) ||
			    !put(&position, word_of_bytes(word >> 8 * WORD_PAYLOAD_BYTES, 1)))
				return 0;
		} else if (!put(&position, first | word_of_bytes(word, size))) {
			return 0;
		}
		first = 0;
	}
	return position;
}
