/* libipt tells of an event when its packets come up, which is before the code has reached it. */
#include "utils/pt/decode/walker_state.h"

/* Runs a block towards the branch that turned tracing off. */
static enum approach approach_exit(struct walker *walker)
{
	const struct pt_event *event = &walker->event;
	uint64_t target = event->ip_suppressed ? 0 : event->variant.disabled.ip;
	const struct block *block = walker->address ? walker_block(walker) : NULL;

	if (!block)
		return APPROACH_BLOCKED;

	uint64_t next = block_successor(block);

	if (next && next != target) {
		walker_run(walker, block, block->count, next);
		return APPROACH_NEARER;
	}
	walker_run(walker, block, block->count, target);
	if (block->last.kind == BRANCH_RETURN)
		return_stack_pop(&walker->returns);
	if (instruction_is_far(&block->last))
		walker_add(walker, (struct step){.kind = STEP_PAUSE,
						 .value = instruction_end(&block->last)});
	else
		walker_add(walker, (struct step){.kind = STEP_LEAVE, .value = target});
	return APPROACH_ARRIVED;
}

static enum approach approach_ptwrite(struct walker *walker)
{
	const struct block *block = walker->address ? walker_block(walker) : NULL;

	if (!block || !block_successor(block))
		return APPROACH_BLOCKED;
	walker_run(walker, block, block->count, block_successor(block));
	return block->last.is_ptwrite ? APPROACH_ARRIVED : APPROACH_NEARER;
}

/* For an event that changes the flow, not reaching it is a gap. */
static enum approach approach_strictly(struct walker *walker, uint64_t address)
{
	enum approach approach = walker_approach(walker, address);

	if (approach == APPROACH_BLOCKED && walker->address)
		walker_lose_way(walker, GAP_MISMATCH, walker->address);
	return approach;
}

static enum approach approach_event(struct walker *walker)
{
	const struct pt_event *event = &walker->event;

	switch (event->type) {
	case ptev_disabled:
		return approach_exit(walker);
	case ptev_async_disabled:
		return approach_strictly(walker, event->variant.async_disabled.at);
	case ptev_async_branch:
		return approach_strictly(walker, event->variant.async_branch.from);
	case ptev_ptwrite:
		return approach_ptwrite(walker);
	case ptev_tsx:
		if (!event->status_update && !event->ip_suppressed)
			return walker_approach(walker, event->variant.tsx.ip);
		return APPROACH_ARRIVED;
	default:
		return APPROACH_ARRIVED;
	}
}

static void add_note(struct walker *walker, enum note_type type, uint64_t value, uint64_t other)
{
	if (!walker->address)
		walker_resume(walker, 0);
	walker_add(
		walker,
		(struct step){.kind = STEP_NOTE, .detail = type, .value = value, .other = other});
}

static void note_transaction(struct walker *walker, const struct pt_event *event)
{
	enum transaction_change change =
		event->variant.tsx.speculative ? TRANSACTION_BEGIN : TRANSACTION_COMMIT;

	walker->is_aborting = event->variant.tsx.aborted;
	if (!event->status_update)
		add_note(walker, NOTE_TRANSACTION, walker->is_aborting ? TRANSACTION_ABORT : change,
			 0);
}

static void note_event(struct walker *walker, const struct pt_event *event)
{
	switch (event->type) {
	case ptev_tsx:
		note_transaction(walker, event);
		break;
	case ptev_cbr:
		add_note(walker, NOTE_FREQUENCY, event->variant.cbr.ratio, 0);
		break;
	case ptev_ptwrite:
		add_note(walker, NOTE_PTWRITE, event->variant.ptwrite.payload, 0);
		break;
	case ptev_mwait:
		add_note(walker, NOTE_MWAIT, event->variant.mwait.hints, event->variant.mwait.ext);
		break;
	case ptev_exstop:
		add_note(walker, NOTE_EXECUTION_STOP, 0, 0);
		break;
	case ptev_pwre:
		add_note(walker, NOTE_POWER_ENTRY, event->variant.pwre.state,
			 event->variant.pwre.sub_state);
		break;
	case ptev_pwrx:
		add_note(walker, NOTE_POWER_EXIT, event->variant.pwrx.last,
			 event->variant.pwrx.deepest);
		break;
	default:
		break;
	}
}

static void branch_away(struct walker *walker, const struct pt_event *event)
{
	struct step step = {
		.kind = walker->is_aborting ? STEP_ABORT : STEP_INTERRUPT,
		.value = event->ip_suppressed ? 0 : event->variant.async_branch.to,
		.other = event->variant.async_branch.from,
	};

	walker_add(walker, step);
	walker_resume(walker, step.value);
	walker->is_aborting = false;
}

static void apply_event(struct walker *walker, const struct pt_event *event)
{
	switch (event->type) {
	case ptev_enabled:
		walker_resume(walker, event->variant.enabled.ip);
		walker_add(walker, (struct step){.kind = STEP_START, .value = walker->address});
		break;
	case ptev_disabled:
		walker->address = 0;
		break;
	case ptev_async_disabled:
		walker_add(walker, (struct step){.kind = STEP_PAUSE,
						 .detail = PAUSE_INTERRUPT,
						 .value = event->variant.async_disabled.at});
		walker->address = 0;
		break;
	case ptev_async_branch:
		branch_away(walker, event);
		break;
	case ptev_overflow:
		walker_lose_way(walker, GAP_OVERFLOW, 0);
		walker_resume(walker, event->ip_suppressed ? 0 : event->variant.overflow.ip);
		break;
	case ptev_stop:
		walker_add(walker, (struct step){.kind = STEP_STOP});
		break;
	default:
		note_event(walker, event);
		break;
	}
}

void walker_pursue_event(struct walker *walker)
{
	const struct pt_event *event = &walker->event;
	bool ends_hole = event->type == ptev_enabled || event->type == ptev_overflow;

	if (approach_event(walker) == APPROACH_NEARER)
		return;
	/* The time in which nothing was traced is not that of the instructions before it. */
	if (ends_hole)
		walker_set_time(walker, walker->tsc);
	/* What a PSB repeats is told late, with the time of the packets after it. */
	if (!event->status_update)
		walker_set_time(walker, event->has_tsc ? event->tsc : walker->tsc);
	apply_event(walker, event);
	walker->has_event = false;
	walker->blocks_unasked = 0;
}
