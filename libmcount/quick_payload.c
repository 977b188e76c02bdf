#include "libmcount/quick_payload.h"

#include "arch/x86_64/registers.h"
#include "libmcount/capture_program.h"
#include "libmcount/modules.h"
#include "libmcount/request.h"
#include "libmcount/session.h"
#include "libmcount/task.h"
#include "utils/base/macros.h"

/* More are rare, and would make a call that starts afresh too costly. */
#define MOST_STEPS 24

/* For each edge's entry and exit, a byte for each value with the first lowest, or 0. */
uint64_t quick_values[MAX_EDGES][2];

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

static uint64_t describe_numbers(const uint8_t *program, size_t size)
{
	const struct capture_step *steps = (const struct capture_step *)program;
	size_t count = size / sizeof(*steps);
	uint64_t description = 0;

	if (count > sizeof(description) || !is_quick_program(program, size))
		return 0;
	for (size_t i = 0; i < count; i++) {
		uint64_t bytes = steps[i].size;

		if (!bytes || bytes > sizeof(uint64_t))
			return 0;
		description |=
			(QUICK_IS_PRESENT | (bytes > WORD_PAYLOAD_BYTES ? QUICK_IS_WIDE : 0) |
			 (bytes - 1) << QUICK_DETAIL_SHIFT | saved_register_index(steps[i].number))
			<< 8 * i;
	}
	return description;
}

void prepare_quick_values(const struct edge *edge)
{
	const struct function_plan *plan = plan_at(edge->plan);

	if (!plan)
		return;

	uint64_t *values = quick_values[edge_index(edge)];

	STORE(values[0], describe_numbers(plan->programs, plan->entry_size));
	STORE(values[1], describe_numbers(plan->programs + plan->entry_size, plan->exit_size));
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
