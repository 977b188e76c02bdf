#include "utils/record/placement.h"

/* After a jump, alloca can put a call below frames that are dead. */
#define MOST_DEAD_FRAMES 16
#define FAR (UINT64_MAX / 2)

static size_t depth_above(const struct frame *frames, size_t start, size_t end, uint64_t slot)
{
	if (frames[end - 1].slot > slot)
		return end;
	return FIRST_WHERE(i, start, end, frames[i].slot <= slot);
}

static void seek_caller(struct place *place, size_t start, uint32_t caller)
{
	const struct frame *frames = place->stack->frames.items;

	place->has_caller = frames[place->depth - 1].body == caller;
	for (size_t depth = place->depth - 1;
	     !place->has_caller && depth > start && place->depth - depth <= MOST_DEAD_FRAMES;
	     depth--) {
		if (frames[depth - 1].body != caller || frames[depth - 1].flags & CALL_INLINED)
			continue;
		/* The innermost frame with this body, as there is none nearer. */
		place->has_caller = true;
		place->depth = depth;
	}
}

static bool is_within(const struct stack *stack, uint64_t slot)
{
	return slot >= stack->low && slot < stack->high;
}

static bool is_plausible(const struct place *place, uint64_t slot)
{
	const struct stack *stack = place->stack;

	if (is_within(stack, slot + place->gap))
		return is_within(stack, slot);
	return place->gap <= (place->has_caller ? LARGEST_FIBER_FRAME : UNTRACED_GAP);
}

static void offer(struct place *best, const struct place *place)
{
	if (!best->stack || place->has_caller > best->has_caller ||
	    (place->has_caller == best->has_caller && place->gap < best->gap))
		*best = *place;
}

/* With no frame above it, the slot may still be an outermost call on this stack. */
static void offer_bottom(struct place *best, struct stack *stack, uint64_t slot)
{
	uint64_t distance = slot > stack->anchor ? slot - stack->anchor : stack->anchor - slot;

	if (is_within(stack, slot))
		offer(best, &(struct place){.stack = stack, .gap = FAR});
	else if (!stack->high && distance <= UNTRACED_GAP &&
		 !(stack->frames.count && stack->frames.items[0].flags & CALL_ROOT))
		offer(best, &(struct place){.stack = stack, .gap = UNTRACED_GAP + distance});
}

static void offer_stack(struct place *best, struct stack *stack, uint64_t slot, uint32_t caller)
{
	const struct frame *frames = stack->frames.items;

	for (size_t end = stack->frames.count; end; end = frames[end - 1].segment) {
		size_t start = frames[end - 1].segment;
		struct place place = {.stack = stack,
				      .depth = depth_above(frames, start, end, slot)};

		if (place.depth == start)
			continue;
		place.gap = frames[place.depth - 1].slot - slot;
		if (caller != UNKNOWN_BODY)
			seek_caller(&place, start, caller);
		if (is_plausible(&place, slot))
			offer(best, &place);
	}
	offer_bottom(best, stack, slot);
}

struct place find_place(const struct task *task, uint64_t slot, uint32_t caller)
{
	const struct address_space *space = task->space;
	size_t above = space_fiber_index(space, slot + 1);
	struct place best = {0};

	if (task->stack && task->stack != task->home)
		offer_stack(&best, task->stack, slot, caller);
	offer_stack(&best, task->home, slot, caller);
	/* A fiber's stack may lie within the frame of another, so two are tried. */
	for (size_t i = above - MIN(above, 1); i < MIN(above + 2, space->fibers.count); i++)
		offer_stack(&best, space->fibers.items[i], slot, caller);
	return best;
}
