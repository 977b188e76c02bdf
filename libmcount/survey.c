#include "libmcount/survey.h"

#include "arch/x86_64/runtime/code_shape.h"
#include "libmcount/callers.h"
#include "libmcount/peek.h"
#include "libmcount/system.h"

#define SURVEYED_SLOTS 2048

/* The slots before this one are known to be readable, and a fiber's stack may end at any page. */
static bool is_in_reach(const struct ring *ring, const uintptr_t *slot, const uintptr_t *first)
{
	uintptr_t address = (uintptr_t)slot;

	return slot - first < SURVEYED_SLOTS &&
	       (address % PAGE_BYTES ||
		((uintptr_t)first >= ring->stack_low && address < ring->stack_high) ||
		is_readable(address, sizeof(*slot)));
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
	for (int found = 0; found < SURVEYED_RETURNS && is_in_reach(writer->ring, slot, first);
	     slot++) {
		if (!may_be_return_address(*slot))
			continue;
		append_note(&run, NOTE_SURVEY_RETURN, survey_return((uintptr_t)slot, *slot));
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

	for (const uintptr_t *slot = first; is_in_reach(writer->ring, slot, first); slot++) {
		if (*slot == hook_second_argument(registers) && (!found || slot == above_frame))
			found = slot;
		if (found && (slot >= above_frame || above_frame - first >= SURVEYED_SLOTS))
			break;
	}
	if (found)
		survey_from(writer, found);
}
