#include "utils/record/builder.h"

#include "utils/record/paired.h"
#include "utils/record/placement.h"

/* A new fiber whose first slot is this near to an old one's has taken over its memory. */
#define SAME_STACK_TOP 256

static void leave_stack(struct workshop *shop, struct task *task, uint64_t time)
{
	if (task->stack)
		stack_suspend(task->stack, &shop->outlet, time);
	task->stack = NULL;
}

void task_run_stack(struct workshop *shop, struct task *task, struct stack *stack, uint64_t time)
{
	task->has_calls = true;
	if (task->stack == stack)
		return;
	leave_stack(shop, task, time);
	if (stack->runner)
		leave_stack(shop, stack->runner, time);
	stack_resume(stack, &shop->outlet, task->thread, time);
	stack->runner = task;
	task->stack = stack;
}

static void end_fiber(struct workshop *shop, struct address_space *space, struct stack *fiber)
{
	if (fiber->runner)
		fiber->runner->stack = NULL;
	space_remove_fiber(space, fiber);
	stack_destroy(fiber, &shop->outlet);
}

static void end_fiber_at(struct workshop *shop, struct task *task, const struct call_record *record)
{
	struct address_space *space = task->space;
	size_t index = space_fiber_index(space, record->slot - SAME_STACK_TOP);
	struct stack *old = index < space->fibers.count ? space->fibers.items[index] : NULL;

	if (!old || old->anchor > record->slot + SAME_STACK_TOP)
		return;
	stack_unwind(old, &shop->outlet, 0, record->moment.time);
	end_fiber(shop, space, old);
}

static struct stack *new_stack(struct workshop *shop, struct task *task,
			       const struct call_record *record)
{
	/* A child of clone starts on a stack that libc knows nothing of. */
	if (!task->has_calls && task->owner.pid == task->owner.tid &&
	    !(record->kind->flags & CALL_ROOT)) {
		task->home->low = 0;
		task->home->high = 0;
		task->home->anchor = record->slot;
		return task->home;
	}

	struct stack *fiber = stack_create(task->thread, true);

	end_fiber_at(shop, task, record);
	fiber->anchor = record->slot;
	space_add_fiber(task->space, fiber);
	return fiber;
}

static bool must_wait_for_others(const struct task *task, const struct place *place)
{
	if (task->space->task_count == 1 || task->others_are_read)
		return false;
	if (place->stack == task->home && (place->has_caller || place->gap == 1))
		return false;
	if (place->stack && place->stack == task->stack)
		return place->stack != task->home && !place->has_caller && place->gap != 1;
	return place->stack != task->home;
}

static struct frame frame_of(const struct stack *stack, const struct call_record *record)
{
	const struct frame *parent = stack_top(stack);
	bool starts_segment =
		!parent || parent->slot < record->slot || record->kind->flags & CALL_SIGNAL;

	return frame_of_kind(record->kind, record->definition, record->slot,
			     starts_segment ? stack->frames.count : parent->segment);
}

static bool repeats_library_call(const struct workshop *shop, const struct stack *stack,
				 const struct call_record *record)
{
	const struct frame *top = stack_top(stack);

	return record->kind->flags & CALL_TAIL && !(record->kind->flags & CALL_LIBRARY) && top &&
	       top->flags & CALL_LIBRARY &&
	       functions_have_one_name(shop->kinds.functions, top->function,
				       record->kind->function);
}

/* The library's own hook takes over the frame. An entry that has gone out already stays. */
static void replace_library_call(struct workshop *shop, struct stack *stack,
				 const struct call_record *record)
{
	struct outlet *outlet = &shop->outlet;
	struct frame import = *stack_top(stack);

	stack->frames.count--;

	struct frame frame = frame_of(stack, record);

	frame.flags = (frame.flags & ~CALL_TAIL) | (import.flags & CALL_TAIL);
	outlet_select(outlet, &stack->stream);
	if (outlet->last_may_change) {
		outlet->count--;
		outlet->last_may_change = false;
		stack_push(stack, outlet, &frame, &record->moment, 0);
	} else if (stack->readings.count && import.flags & CALL_CHAINS &&
		   !(frame.flags & CALL_PAIRED)) {
		/* The import's own exit is to come, with its readings and its return value. */
		import.body = frame.body;
		import.flags &= ~CALL_LIBRARY;
		vector_push(&stack->frames, import);
	} else {
		frame.function = import.function;
		frame.flags &= ~CALL_RETVAL; /* it is not of the type that the import has */
		vector_push(&stack->frames, frame);
	}
}

/* Entering a function that is in the chain already ends that call, so chains stay short. */
static void close_cycle(struct workshop *shop, struct stack *stack,
			const struct call_record *record)
{
	const struct frame *frames = stack->frames.items;

	for (size_t depth = stack->frames.count; depth && frames[depth - 1].slot == record->slot;
	     depth--) {
		if (frames[depth - 1].function != record->kind->function)
			continue;
		while (stack->frames.count >= depth)
			stack_pop(stack, &shop->outlet,
				  &(struct moment){.time = record->moment.time}, 0);
		return;
	}
}

/*
 * A body may call a library after its paired exit hook, as _Unwind_Resume is. An outer frame with
 * that body is then another run of it, and no sign that the calls between are gone.
 */
static struct place place_of_library_call(const struct task *task, const struct call_record *record)
{
	struct place place = find_place(task, record->slot, record->kind->caller);

	if (!place.has_caller || !(place.stack->frames.items[place.depth - 1].flags & CALL_PAIRED))
		return place;

	struct place by_slot = find_place(task, record->slot, UNKNOWN_BODY);

	place.depth = by_slot.stack == place.stack ? by_slot.depth : place.depth;
	return place;
}

static struct place place_of_entry(const struct workshop *shop, const struct task *task,
				   const struct call_record *record)
{
	const struct call_kind *kind = record->kind;
	struct stack *stack = task->stack;

	if (kind->flags & CALL_PAIRED && stack && is_inlined_in_top(&shop->kinds, stack, record))
		return (struct place){stack, stack->frames.count, 1, true};
	if (kind->flags & CALL_SIGNAL) {
		stack = stack ?: task->home;
		return (struct place){stack, stack->frames.count, 1, true};
	}
	if (kind->flags & CALL_ROOT)
		return (struct place){0};
	if (kind->flags & KIND_INLINED)
		return place_of_inlined_entry(&shop->kinds, task, record);
	if ((kind->flags & (CALL_TAIL | CALL_PAIRED)) == CALL_TAIL)
		return find_place(task, record->slot - 1, UNKNOWN_BODY);
	if (kind->flags & CALL_LIBRARY)
		return place_of_library_call(task, record);
	return find_place(task, record->slot, kind->caller);
}

bool build_entry(struct workshop *shop, struct task *task, const struct call_record *record)
{
	struct place place = place_of_entry(shop, task, record);

	ASSUME(task->home);
	if (must_wait_for_others(task, &place))
		return false;

	struct stack *stack = place.stack ?: new_stack(shop, task, record);

	place.depth = survey_live_depth(&task->survey, stack, place.depth, record->kind);
	task_run_stack(shop, task, stack, record->moment.time);
	stack_unwind(stack, &shop->outlet, place.depth, record->moment.time);
	if (repeats_library_call(shop, stack, record)) {
		replace_library_call(shop, stack, record);
		return true;
	}
	if ((record->kind->flags & (CALL_TAIL | CALL_PAIRED)) == CALL_TAIL)
		close_cycle(shop, stack, record);

	struct frame frame = frame_of(stack, record);

	stack_push(stack, &shop->outlet, &frame, &record->moment, 0);
	return true;
}

/* The depth of the frame that this exit belongs to, among those that share its slot, or 0. */
static size_t depth_of_exit(const struct place *place, const struct call_record *record)
{
	for (size_t depth = place->depth; depth; depth--) {
		const struct frame *frame = &place->stack->frames.items[depth - 1];

		if (frame->slot != record->slot)
			break;
		if (frame->definition == record->definition)
			return depth;
	}
	return 0;
}

/* A chain of tail calls ends as one, down to a function whose own exit is still to come. */
static void pop_chain(struct workshop *shop, struct stack *stack, size_t depth,
		      const struct call_record *record)
{
	struct moment bare = {.time = record->moment.time};

	while (stack->frames.count > depth)
		stack_pop(stack, &shop->outlet, &bare, 0);

	struct frame own = *stack_top(stack);
	struct moment without_values = {.time = bare.time, .readings = record->moment.readings};

	stack_pop(stack, &shop->outlet,
		  own.function == record->kind->function ? &record->moment : &without_values, 0);
	if ((own.flags & (CALL_TAIL | CALL_PAIRED)) != CALL_TAIL)
		return;
	for (struct frame *top;
	     (top = stack_top(stack)) && top->slot == own.slot && !(top->flags & CALL_CHAINS);)
		stack_pop(stack, &shop->outlet, &bare, 0);
}

static void finish_call(struct workshop *shop, struct task *task, const struct place *place,
			size_t depth, const struct call_record *record)
{
	struct stack *stack = place->stack;
	bool ends_fiber = stack->frames.items[0].flags & CALL_ROOT && stack != task->home;

	task_run_stack(shop, task, stack, record->moment.time);
	stack_unwind(stack, &shop->outlet, place->depth, record->moment.time);
	pop_chain(shop, stack, depth, record);
	if (ends_fiber && !stack->frames.count)
		end_fiber(shop, task->space, stack);
}

/* setjmp has returned again: the calls that its caller made since are gone. */
static void land(struct workshop *shop, struct task *task, const struct call_record *record)
{
	struct place place = find_place(task, record->slot, record->kind->caller);

	if (!place.stack)
		return;
	task_run_stack(shop, task, place.stack, record->moment.time);
	stack_unwind(place.stack, &shop->outlet, place.depth, record->moment.time);
}

static bool build_paired_exit(struct workshop *shop, struct task *task,
			      const struct call_record *record)
{
	struct place place = place_of_paired_exit(&shop->kinds, task, record);

	if (must_wait_for_others(task, &place))
		return false;
	if (!place.stack)
		return true;

	const struct frame *frame = &place.stack->frames.items[place.depth - 1];

	/* The next such exit is known at a glance, unless it may end a fiber. */
	if (frame->slot == record->slot && !(frame->flags & CALL_ROOT))
		shop->kinds.all[frame->definition].plain_exit = record->definition;
	finish_call(shop, task, &place, place.depth, record);
	return true;
}

bool build_exit(struct workshop *shop, struct task *task, const struct call_record *record)
{
	if (record->kind->flags & CALL_PAIRED)
		return build_paired_exit(shop, task, record);

	struct place place = find_place(task, record->slot - 1, UNKNOWN_BODY);
	size_t depth = depth_of_exit(&place, record);

	if (must_wait_for_others(task, depth ? &place : &(struct place){0}))
		return false;
	if (depth)
		finish_call(shop, task, &place, depth, record);
	else if (record->kind->flags & KIND_RETURNS_TWICE)
		land(shop, task, record);
	return true;
}

void build_release(struct task *task, const struct call_record *record)
{
	struct place place = find_place(task, record->slot - 1, UNKNOWN_BODY);

	for (size_t depth = place.depth;
	     depth && place.stack->frames.items[depth - 1].slot == record->slot; depth--)
		place.stack->frames.items[depth - 1].flags |= CALL_NO_EXIT;
}
