#include "libmcount/hooks.h"

#include "arch/x86_64/runtime/code_shape.h"
#include "libmcount/counting.h"
#include "libmcount/new_edge.h"
#include "libmcount/payload.h"
#include "libmcount/request.h"
#include "libmcount/rerouting.h"
#include "libmcount/session.h"
#include "libmcount/survey.h"
#include "libmcount/task.h"
#include "libmcount/unhooking.h"

/* NULL if the call cannot be recorded. That is counted when it matters. */
static struct writer *writer_for_entry(void)
{
	struct writer *writer = current_writer();

	if (writer && writer->ring)
		return writer;
	if (writer)
		count_loss(LOST_CALLS);
	else if (!is_relocated())
		process.early_calls++;
	return NULL;
}

static void write_without_values(unsigned int kind, uint64_t word, uintptr_t slot,
				 const struct function_plan *plan)
{
	struct writer *writer = current_writer();

	if (writer && writer->ring)
		write_call(writer, word_of_call(kind, 0) | word, slot,
			   &(struct capture_job){.plan = plan});
}

static void lose_call(struct writer *writer)
{
	count_loss(LOST_CALLS);
	writer_note(writer, NOTE_GAP, 0);
}

static void enter(struct writer *writer, enum hook_kind kind, const struct edge *edge,
		  const struct hook_registers *registers)
{
	const struct function_plan *plan = plan_at(edge->plan);
	uintptr_t *slot = slot_by_rule(edge->slot_rule, registers);
	struct capture_job job = {.registers = registers, .plan = plan};

	if (plan) {
		job.program = plan->programs;
		job.size = plan->entry_size;
	}
	if (edge->wakes_hooks)
		hold_hooks_awake();
	unhooking_poll();
	consider_rerouting(writer, kind, edge);
	if (settings.counts_in_place)
		count_entry(writer, edge, slot);
	else
		write_call(writer, word_of_call(WORD_ENTRY, 0) | edge->word, (uintptr_t)slot, &job);
	if (edge->detours & DETOUR_LOST_RETURN)
		count_loss(LOST_RETURNS);
	if (edge->thunk)
		*slot = edge->thunk;
}

static NOT_INLINED void enter_by_new_edge(struct writer *writer, enum hook_kind kind,
					  const struct hook_registers *registers)
{
	struct edge unkept;
	const struct edge *edge = new_call_edge(kind, registers, &unkept);

	if (edge)
		enter(writer, kind, edge, registers);
	else
		lose_call(writer);
}

/* `likely_rule` finds the return address, or at least a copy of it. */
static void hook_entry(enum hook_kind kind, enum slot_rule likely_rule,
		       const struct hook_registers *registers)
{
	struct writer *writer = writer_for_entry();

	if (!writer)
		return;

	const uintptr_t *likely_slot = slot_by_rule(likely_rule, registers);
	const struct edge *edge = edge_find(hook_site(registers), key_of_return(*likely_slot));

	if (task_may_have_jumped(kind == HOOK_LIBRARY_CALL))
		survey_from(writer, likely_slot);
	if (edge)
		enter(writer, kind, edge, registers);
	else
		enter_by_new_edge(writer, kind, registers);
}

void hook_after_prologue(const struct hook_registers *registers)
{
	hook_entry(HOOK_AFTER_PROLOGUE, SLOT_ABOVE_FRAME, registers);
}

void hook_before_prologue(const struct hook_registers *registers)
{
	hook_entry(HOOK_BEFORE_PROLOGUE, slot_rule_before_prologue(registers), registers);
}

void hook_library_call(const struct hook_registers *registers)
{
	hook_entry(HOOK_LIBRARY_CALL, SLOT_ON_TOP, registers);
}

void hook_return(const struct hook_registers *registers)
{
	struct writer *writer = current_writer();
	const struct edge *edge = edge_of_thunk(hook_site(registers));
	const struct function_plan *plan = plan_at(edge->plan);
	uintptr_t slot = hook_stack_pointer(registers) - sizeof(uintptr_t);
	struct capture_job job = {.registers = registers, .plan = plan};

	if (!writer || !writer->ring)
		return;
	if (plan) {
		job.program = plan->programs + plan->entry_size;
		job.size = plan->exit_size;
	}
	write_call(writer, word_of_call(WORD_EXIT, 0) | edge->word, slot, &job);
	if (edge->wakes_hooks)
		release_hooks();
	unhooking_poll();
}

void hook_paired_entry(const struct hook_registers *registers)
{
	struct writer *writer = writer_for_entry();

	if (!writer)
		return;

	uint64_t word = paired_entry_word(hook_site(registers), hook_first_argument(registers),
					  hook_second_argument(registers));

	if (task_may_have_jumped(false))
		survey_from_paired_hook(writer, registers);
	unhooking_poll();
	if (!word)
		lose_call(writer);
	else if (settings.counts_in_place)
		count_paired_entry(writer, word, hook_second_argument(registers));
	else
		write_without_values(WORD_ENTRY, word, hook_stack_pointer(registers),
				     paired_plan(hook_first_argument(registers)));
}

void hook_paired_exit(const struct hook_registers *registers)
{
	bool is_tail_call = hook_second_argument(registers) == hook_site(registers);

	if (!is_recording())
		return;

	uint64_t word = paired_exit_word(hook_first_argument(registers), is_tail_call);

	if (!is_tail_call && is_unhooked(word))
		unhook_exit(hook_site(registers));
	else if (word)
		write_without_values(WORD_EXIT, word, hook_stack_pointer(registers),
				     paired_plan(hook_first_argument(registers)));
	unhooking_poll();
}

void release_slot(uintptr_t *slot)
{
	const struct edge *edge = edge_of_thunk(*slot);

	if (!edge)
		return;
	*slot = edge->real_return;
	write_without_values(WORD_RELEASE, edge->word, (uintptr_t)slot, NULL);
}
