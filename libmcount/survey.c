#include "libmcount/survey.h"

#include "arch/x86_64/runtime/code_shape.h"
#include "libmcount/edges.h"
#include "libmcount/peek.h"
#include "libmcount/system.h"

#define SURVEYED_SLOTS 2048
#define RETURN_HASH_BITS 18

/* A word that is taken for a return by chance, like a stale one, only tells the recorder less. */
static bool known_returns[1 << RETURN_HASH_BITS];

static bool *known_return(uintptr_t address)
{
	return &known_returns[(uint32_t)address * EDGE_HASH_FACTOR >> (32 - RETURN_HASH_BITS)];
}

void survey_learn_return(uintptr_t return_address)
{
	*known_return(return_address) = true;
}

/* The slots before this one are known to be readable, and a fiber's stack may end at any page. */
static bool is_in_reach(const uintptr_t *slot, const uintptr_t *first)
{
	return slot - first < SURVEYED_SLOTS &&
	       ((uintptr_t)slot % PAGE_BYTES || is_readable((uintptr_t)slot, sizeof(*slot)));
}

static void append_note(struct run *run, unsigned int note, uintptr_t slot)
{
	run_append(run, word_of_value(WORD_NOTE, note, slot));
}

/* One that a signal handler interrupts has no end, and counts for nothing. */
void survey_from(struct writer *writer, const uintptr_t *slot)
{
	const uintptr_t *first = slot;
	struct run run = run_begin(writer);

	append_note(&run, NOTE_SURVEY_START, (uintptr_t)first);
	for (int found = 0; found < SURVEYED_RETURNS && is_in_reach(slot, first); slot++) {
		bool is_thunk = edge_of_open_call(*slot);

		if (!is_thunk && !*known_return(*slot))
			continue;
		append_note(&run, NOTE_SURVEY_RETURN,
			    (uintptr_t)slot + (is_thunk ? 0 : SURVEY_NOT_A_THUNK));
		found++;
	}
	append_note(&run, NOTE_SURVEY_END, (uintptr_t)slot);
}

/* The frame pointer, if there is one, tells the slot from stale copies of the address below it. */
void survey_from_paired_hook(struct writer *writer, const struct hook_registers *registers)
{
	const uintptr_t *first = (const uintptr_t *)hook_stack_pointer(registers);
	const uintptr_t *above_frame = slot_by_rule(SLOT_ABOVE_FRAME, registers);
	const uintptr_t *found = NULL;

	for (const uintptr_t *slot = first; is_in_reach(slot, first); slot++) {
		if (*slot == hook_second_argument(registers) && (!found || slot == above_frame))
			found = slot;
		if (found && (slot >= above_frame || above_frame - first >= SURVEYED_SLOTS))
			break;
	}
	if (found)
		survey_from(writer, found);
}

const struct edge *nearest_open_call(const uintptr_t *first)
{
	for (const uintptr_t *slot = first + 1; is_in_reach(slot, first); slot++) {
		const struct edge *edge = edge_of_open_call(*slot);

		if (edge)
			return edge;
	}
	return NULL;
}
