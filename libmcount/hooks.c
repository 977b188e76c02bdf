#include "libmcount/hooks.h"

#include <assert.h>

#include "arch/x86_64/runtime/code_shape.h"
#include "libmcount/callers.h"
#include "libmcount/paired.h"
#include "libmcount/patches.h"
#include "libmcount/payload.h"
#include "libmcount/pending_exits.h"
#include "libmcount/pointer_calls.h"
#include "libmcount/session.h"
#include "libmcount/sites.h"
#include "libmcount/survey.h"
#include "libmcount/task.h"

static_assert(offsetof(struct site, quick_values) == SITE_QUICK_VALUES &&
		      sizeof(struct site) == 1 << SITE_SHIFT && MAX_SITES == ARGUMENT_SITE + 1,
	      "layout.h describes struct site");

struct entry {
	const struct hook_registers *registers;
	const struct module *module; /* of the hook */
	uint32_t site;
	const uintptr_t *slot;
	uintptr_t return_address;
};

static uint32_t site_of_hook(const struct hook_registers *registers)
{
	return *hook_argument(registers) & ARGUMENT_SITE;
}

/* The file's number, or for an exit its distance from the slot. */
static uint32_t detail_of_hook(const struct hook_registers *registers)
{
	return (uint32_t)*hook_argument(registers) >> ARGUMENT_SITE_BITS;
}

static struct writer *writer_with_ring(void)
{
	struct writer *writer = current_writer();

	return writer && writer->ring ? writer : NULL;
}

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

static void write_entry(struct writer *writer, const struct entry *entry)
{
	const struct site *site = &sites[entry->site];
	const struct function_plan *plan = plan_of_site(entry->site);
	struct capture_job job = {
		.registers = entry->registers,
		.plan = plan,
		.hook_address = entry->module->start + (site->location - entry->module->location),
		.caller = caller_of(entry->module, entry->return_address),
	};

	if (!entry->site) {
		count_loss(LOST_CALLS);
		writer_note(writer, NOTE_GAP, 0);
		return;
	}
	if (plan) {
		job.program = plan->programs;
		job.size = plan->entry_size;
	}
	if (plan && plan->wakes_hooks)
		hold_hooks_awake();
	write_call(writer, word_of_call(WORD_ENTRY, entry->site), (uintptr_t)entry->slot, &job);
}

static void survey_if_needed(struct writer *writer, const struct entry *entry)
{
	if (task_may_have_jumped(sites[entry->site].flags & SITE_LIBRARY, entry->slot))
		survey_from(writer, entry->slot);
}

static void enter(struct writer *writer, const struct entry *entry)
{
	survey_if_needed(writer, entry);
	write_entry(writer, entry);
}

/* For a call whose end another hook will record. */
static void expect_exit(uint32_t site, const uintptr_t *slot, uintptr_t return_address)
{
	const struct function_plan *plan = plan_of_site(site);
	const struct module *caller = known_module_holding(return_address);

	watch_return(return_address);
	if (!caller || !caller->plan)
		task_expect_unseen_return(slot, return_address);
	if (plan && (plan->exit_size || plan->counters || plan->wakes_hooks))
		pending_exit_add((uintptr_t)slot, site);
}

static struct entry entry_of(const struct hook_registers *registers, uint32_t site)
{
	const uintptr_t *slot = slot_by_rule(sites[site].slot_rule, registers);

	return (struct entry){registers, &modules[detail_of_hook(registers)], site, slot, *slot};
}

void hook_entry(const struct hook_registers *registers)
{
	struct writer *writer = writer_for_entry();

	if (!writer)
		return;

	struct entry entry = entry_of(registers, site_of_hook(registers));

	enter(writer, &entry);
}

static void enter_open(const struct entry *entry)
{
	struct writer *writer = writer_for_entry();

	if (!writer)
		return;
	survey_if_needed(writer, entry);
	expect_exit(entry->site, entry->slot, entry->return_address);
	write_entry(writer, entry);
}

void hook_open_entry(const struct hook_registers *registers)
{
	struct entry entry = entry_of(registers, site_of_hook(registers));

	enter_open(&entry);
}

static void write_exit(struct writer *writer, uint32_t site, uintptr_t slot, struct capture_job job)
{
	job.plan = plan_of_site(site);
	if (job.plan) {
		job.program = job.plan->programs + job.plan->entry_size;
		job.size = job.plan->exit_size;
	}
	write_call(writer, word_of_call(WORD_EXIT, site), slot, &job);
	if (job.plan && job.plan->wakes_hooks)
		release_hooks();
}

void hook_exit(const struct hook_registers *registers)
{
	struct writer *writer = writer_with_ring();
	uintptr_t slot = (uintptr_t)(hook_argument(registers) + 1) + detail_of_hook(registers);
	uint32_t own = site_of_hook(registers);

	for (uint32_t site = own, next; writer && site; site = next) {
		do
			next = pending_exit_take(slot);
		while (next == own);
		if (site != SITE_ANY_RETURN || !next)
			write_exit(
				writer, site, slot,
				(struct capture_job){.registers = registers, .is_chained = next});
	}
}

void hook_tail(const struct hook_registers *registers)
{
	struct writer *writer = writer_with_ring();
	const uintptr_t *slot = slot_by_rule(SLOT_ON_TOP, registers);

	if (!writer)
		return;
	expect_exit(site_of_hook(registers), slot, *slot);
	/* An untraced function has no call of its own: one at its slot is left from an exception.
	 */
	if (site_of_hook(registers))
		write_call(writer, word_of_call(WORD_TAIL, 0), (uintptr_t)slot,
			   &(struct capture_job){0});
}

/* The pointer lies on top of the stack. */
static void enter_by_pointer(const struct hook_registers *registers, struct entry *entry)
{
	if (!is_recording() || is_locked_out())
		return;
	entry->site = site_of_pointer(entry->module, *slot_by_rule(SLOT_ON_TOP, registers),
				      site_of_hook(registers) >> POINTER_SIZE_BITS);
	if (entry->site && !session->is_culled[entry->site][0])
		enter_open(entry);
}

void hook_pointer_call(const struct hook_registers *registers)
{
	const struct module *module = &modules[detail_of_hook(registers)];
	uintptr_t call = origin_of_stub(module, hook_site(registers));

	enter_by_pointer(
		registers,
		&(struct entry){registers, module, 0, slot_by_rule(SLOT_ON_TOP, registers),
				call + site_of_hook(registers) % (1 << POINTER_SIZE_BITS)});
}

void hook_pointer_jump(const struct hook_registers *registers)
{
	const struct hook_registers at_jump = without_top_word(registers);
	const uintptr_t *slot = slot_by_rule(SLOT_ON_TOP, &at_jump);

	enter_by_pointer(registers, &(struct entry){&at_jump, &modules[detail_of_hook(registers)],
						    0, slot, *slot});
}

void hook_paired_entry(const struct hook_registers *registers)
{
	struct writer *writer = writer_for_entry();

	if (!writer)
		return;

	const struct entry entry = {
		.registers = registers,
		.module = &modules[detail_of_hook(registers)],
		.site = paired_entry_site(hook_site(registers), hook_first_argument(registers)),
		.slot = slot_by_rule(SLOT_ON_TOP, registers),
		.return_address = hook_second_argument(registers),
	};

	if (task_may_have_jumped(false, entry.slot))
		survey_from_paired_hook(writer, registers);
	write_entry(writer, &entry);
}

void hook_paired_exit(const struct hook_registers *registers)
{
	struct writer *writer = writer_with_ring();
	bool is_tail_call = hook_second_argument(registers) == hook_site(registers);
	uint32_t site = writer ? paired_exit_site(hook_first_argument(registers), is_tail_call) : 0;

	if (site)
		write_exit(writer, site, hook_stack_pointer(registers), (struct capture_job){0});
}

static void enter_unpatched(const struct hook_registers *registers, enum slot_rule rule)
{
	struct writer *writer = writer_for_entry();

	if (!writer)
		return;

	const struct site site = {.location = location_of(hook_site(registers)),
				  .flags = SITE_NO_EXIT,
				  .slot_rule = rule};
	struct entry entry = entry_of(registers, site_find(&site) ?: site_add(&site));

	entry.module = known_module_holding(hook_site(registers)) ?: modules;
	watch_return(entry.return_address);
	enter(writer, &entry);
}

void hook_unpatched_mcount(const struct hook_registers *registers)
{
	enter_unpatched(registers, SLOT_ABOVE_FRAME);
}

void hook_unpatched_fentry(const struct hook_registers *registers)
{
	enter_unpatched(registers, SLOT_ON_TOP);
}
