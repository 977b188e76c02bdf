#include "utils/record/paired.h"

static bool is_near(uint64_t a, uint64_t b)
{
	return (a > b ? a - b : b - a) <= POINTER_PLAY;
}

static bool is_same_run(const struct frame *frame, const struct call_record *record)
{
	return frame->flags & SITE_PAIRED && frame->body == record->resolved->body &&
	       frame->caller == record->caller.caller;
}

/* The depth of an open call from this very hook, in the run that ends at `depth`, or 0. */
static size_t depth_of_twin(const struct stack *stack, size_t depth,
			    const struct call_record *record)
{
	for (; depth; depth--) {
		const struct frame *frame = &stack->frames.items[depth - 1];

		if (!is_same_run(frame, record) || !is_near(frame->slot, record->slot))
			break;
		if (frame->site == record->site)
			return depth;
		if (!(frame->flags & CALL_INLINED) && record->flags & CALL_INLINED)
			break;
	}
	return 0;
}

bool is_inlined_in_top(const struct stack *stack, const struct call_record *record)
{
	const struct frame *top = stack_top(stack);

	return top && is_same_run(top, record) && is_near(top->slot, record->slot) &&
	       (top->slot >= record->slot || top->flags & CALL_INLINED) &&
	       !depth_of_twin(stack, stack->frames.count, record);
}

struct place place_of_inlined_entry(const struct task *task, const struct call_record *record)
{
	struct place place = find_place(task, record->slot - 1, UNKNOWN_BODY);

	if (place.gap != 1)
		return place;

	/* What is at the same slot is its host, or else calls that a jump has left behind. */
	const struct frame *frames = place.stack->frames.items;
	size_t twin = depth_of_twin(place.stack, place.depth, record);

	if (twin && frames[twin - 1].slot == record->slot)
		place.depth = twin - 1;
	while (place.depth && frames[place.depth - 1].slot == record->slot &&
	       !is_same_run(&frames[place.depth - 1], record))
		place.depth--;
	return place;
}

static bool ends_top(const struct stack *stack, const struct call_record *record)
{
	const struct frame *top = stack_top(stack);

	if (!top || top->function != record->resolved->function)
		return false;
	if (!(record->flags & SITE_FRAME_GONE))
		return top->slot == record->slot ||
		       (top->flags & CALL_INLINED && is_near(top->slot, record->slot));
	if (top->slot >= record->slot)
		return false;
	if (top->segment + 1 == stack->frames.count)
		return record->slot - top->slot < UNTRACED_GAP;
	return top[-1].slot >= record->slot;
}

/* Not by `frame->function`, which may be the import that led to it. */
static bool is_of(const struct frame *frame, const struct sites *sites, uint32_t function)
{
	return frame->flags & SITE_PAIRED && sites->all[frame->site].function == function;
}

static size_t depth_below(const struct sites *sites, const struct place *place, uint32_t function)
{
	for (size_t i = place->depth; i < place->stack->frames.count; i++) {
		if (is_of(&place->stack->frames.items[i], sites, function))
			return i + 1;
	}
	return 0;
}

static size_t depth_above(const struct sites *sites, const struct place *place, uint32_t function)
{
	for (size_t depth = place->depth; depth; depth--) {
		const struct frame *frame = &place->stack->frames.items[depth - 1];

		if (is_of(frame, sites, function))
			return depth;
		if (frame->body != place->stack->frames.items[place->depth - 1].body)
			break;
	}
	return 0;
}

/* The function that ends may be the outermost of a fiber. */
static struct place place_of_fiber_below(const struct task *task, uint64_t slot)
{
	size_t above = space_fiber_index(task->space, slot);
	struct stack *fiber = above ? task->space->fibers.items[above - 1] : NULL;

	return (struct place){.stack = fiber && slot - fiber->anchor < LARGEST_FIBER_FRAME ? fiber
											   : NULL};
}

struct place place_of_paired_exit(const struct sites *sites, const struct task *task,
				  const struct call_record *record)
{
	uint32_t function = record->resolved->function;

	if (ends_top(task->stack, record))
		return (struct place){task->stack, task->stack->frames.count, 1, true};

	/* A hook that is a tail call sees the stack pointer of the caller. */
	bool is_gone = record->flags & SITE_FRAME_GONE;
	struct place place = find_place(task, record->slot - 1, UNKNOWN_BODY);
	size_t depth = 0;

	if (is_gone && !(place.stack && depth_below(sites, &place, function)))
		place = place_of_fiber_below(task, record->slot);
	if (place.stack && !is_gone)
		depth = depth_above(sites, &place, function);
	if (place.stack && !depth)
		depth = depth_below(sites, &place, function);
	place.depth = depth;
	return depth ? place : (struct place){0};
}
