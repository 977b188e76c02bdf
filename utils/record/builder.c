#include "utils/record/builder.h"

#include "utils/record/paired.h"
#include "utils/record/placement.h"

/* A new fiber whose first slot is this near to an old one's has taken over its memory. */
#define SAME_STACK_TOP 256

static void leave_stack(struct workshop *shop, struct task *task, uint64_t time)
{
	if (task->stack) {
		stack_suspend(task->stack, &shop->outlet, time);
		task->stack->last_runner = task->thread;
		task->stack->paused = task->paused;
	}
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
	if (stack->needs_resume && stack->last_runner == task->thread &&
	    task->paused > stack->paused)
		stack_mark(stack, &shop->outlet, MARK_WAIT, task->paused - stack->paused, time);
	stack_resume(stack, &shop->outlet, task->thread, time);
	stack->runner = task;
	task->stack = stack;
}

void task_mark_pauses(struct workshop *shop, struct task *task)
{
	vector_for_each(pause, &task->cursor.pauses) {
		/* One before any call is in no call's time. */
		if (stack_top(task->stack))
			stack_mark(task->stack, &shop->outlet, MARK_WAIT, pause->duration,
				   pause->end);
		task->paused += pause->duration;
	}
	task->cursor.pauses.count = 0;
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
	while (old->frames.count)
		stack_pop(old, &shop->outlet, &(struct moment){.time = record->moment.time},
			  stack_top(old)->flags & SITE_NO_EXIT ? EVENT_ESTIMATED : EVENT_UNWOUND);
	end_fiber(shop, space, old);
}

static struct stack *new_stack(struct workshop *shop, struct task *task,
			       const struct call_record *record)
{
	/* A child of clone starts on a stack that libc knows nothing of. */
	if (!task->has_calls && task->owner.pid == task->owner.tid &&
	    !(record->flags & CALL_ROOT)) {
		task->home->low = 0;
		task->home->high = 0;
		task->home->anchor = record->slot;
		return task->home;
	}

	struct stack *fiber = stack_create(task->thread, true);
	struct address_range bounds = space_announced_stack(task->space, record->slot);

	end_fiber_at(shop, task, record);
	fiber->anchor = record->slot;
	fiber->low = bounds.start;
	fiber->high = bounds.end;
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
	bool starts_segment = !parent || parent->slot < record->slot || record->flags & CALL_SIGNAL;

	struct frame frame =
		frame_of_site(record->resolved, record->site, record->slot, record->caller.caller,
			      starts_segment ? stack->frames.count : parent->segment);

	frame.flags = record->flags;
	if (frame.flags & (CALL_ROOT | CALL_TAIL))
		frame.plain_exit = 0;
	return frame;
}

static bool repeats_library_call(const struct workshop *shop, const struct stack *stack,
				 const struct call_record *record)
{
	const struct frame *top = stack_top(stack);

	return record->flags & CALL_TAIL && !(record->flags & SITE_LIBRARY) && top &&
	       top->flags & SITE_LIBRARY &&
	       functions_have_one_name(shop->sites.functions, top->function,
				       record->resolved->function);
}

/* The library's own hook takes over the frame. An entry that has gone out already stays. */
static void replace_library_call(struct workshop *shop, struct task *task,
				 const struct call_record *record)
{
	struct stack *stack = task->stack;
	struct outlet *outlet = &shop->outlet;
	struct frame import = *stack_top(stack);

	stack->frames.count--;

	struct frame frame = frame_of(stack, record);

	frame.flags = (frame.flags & ~CALL_TAIL) | (import.flags & CALL_TAIL);
	if (!(frame.flags & SITE_PAIRED)) {
		frame.caller = import.caller;
		frame.plain_exit = frame.flags & UNUSUAL_EXIT ? 0 : frame.site;
	}
	outlet_select(outlet, &stack->stream);
	if (outlet->last_may_change) {
		outlet->count--;
		outlet->last_may_change = false;
		task_mark_pauses(shop, task);
		stack_push(stack, outlet, &frame, &record->moment, 0);
	} else if (stack->readings.count && !(frame.flags & SITE_PAIRED)) {
		/* The import's own exit is to come, with its readings and its return value. */
		import.body = frame.body;
		vector_push(&stack->frames, import);
	} else {
		frame.function = import.function;
		frame.flags &= ~SITE_RETVAL; /* it is not of the type that the import has */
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
		if (frames[depth - 1].function != record->resolved->function)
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
	struct place place = find_place(task, record->slot, record->caller.body);

	if (!place.has_caller || !(place.stack->frames.items[place.depth - 1].flags & SITE_PAIRED))
		return place;

	struct place by_slot = find_place(task, record->slot, UNKNOWN_BODY);

	place.depth = by_slot.stack == place.stack ? by_slot.depth : place.depth;
	return place;
}

static struct place place_of_entry(const struct task *task, const struct call_record *record)
{
	struct stack *stack = task->stack;

	if (record->flags & SITE_PAIRED && stack && is_inlined_in_top(stack, record))
		return (struct place){stack, stack->frames.count, 1, true};
	if (record->flags & CALL_SIGNAL) {
		stack = stack ?: task->home;
		return (struct place){stack, stack->frames.count, 1, true};
	}
	if (record->flags & CALL_ROOT)
		return (struct place){0};
	if (record->flags & CALL_INLINED)
		return place_of_inlined_entry(task, record);
	if ((record->flags & (CALL_TAIL | SITE_PAIRED)) == CALL_TAIL)
		return find_place(task, record->slot - 1, UNKNOWN_BODY);
	if (record->flags & SITE_LIBRARY)
		return place_of_library_call(task, record);
	return find_place(task, record->slot, record->caller.body);
}

/* True if the innermost call has jumped to this one, or may have. */
static bool is_tail_call(const struct stack *stack, const struct call_record *record)
{
	const struct frame *top = stack_top(stack);

	if (!top || !may_be_same_caller(top->caller, record->caller.caller))
		return false;
	if (record->flags & SITE_PAIRED)
		return top->flags & (SITE_LIBRARY | CALL_JUMPED) && top->slot >= record->slot &&
		       !(record->flags & CALL_INLINED);
	return top->slot == record->slot &&
	       (top->flags & CALL_JUMPED ||
		(top->flags & SITE_LIBRARY && top->function != record->resolved->function &&
		 !(record->flags & SITE_LIBRARY && top->flags & SITE_NO_EXIT)));
}

/* A library that calls back from one place again looks like a tail call, if no end was seen. */
static bool is_next_callback(const struct workshop *shop, const struct stack *stack,
			     const struct call_record *record)
{
	const struct frame *top = stack_top(stack);

	if (!(top->caller & CALLER_FOREIGN))
		return false;
	if (top->flags & SITE_LIBRARY)
		return record->flags & SITE_LIBRARY ||
		       !functions_have_one_name(shop->sites.functions, top->function,
						record->resolved->function);
	return top->flags & SITE_JUMPS_AWAY && !(record->flags & SITE_LIBRARY);
}

static void describe_entry(const struct workshop *shop, const struct task *task,
			   struct call_record *record)
{
	if (is_tail_call(task->stack, record) && !is_next_callback(shop, task->stack, record))
		record->flags |= CALL_TAIL;
	else if (!(record->flags & CALL_INLINED))
		record->flags |= record->caller.flags;
	/* An open call of the caller's function may be an earlier one, which was still recorded. */
	if (record->flags & CALL_TAIL ||
	    map_find(&shop->sites.unhooked_bodies, record->caller.body))
		record->caller.body = UNKNOWN_BODY;
}

/*
 * Untraced code may use much of a fiber whose bounds are not known. Then only the program's own
 * calls tell a deeper call on it from the first on the next fiber.
 */
static bool is_called_from_afar(struct workshop *shop, const struct task *task,
				const struct call_record *record)
{
	const struct frame *top = stack_top(task->stack);

	if (!top || task->stack->high || record->flags & CALL_ROOT ||
	    top->slot - record->slot - 1 >= LARGEST_FIBER_FRAME)
		return false;
	if (top->flags & SITE_LIBRARY)
		return record->caller.caller & CALLER_FOREIGN &&
		       !(top->flags & CALL_SWITCHES_STACK);
	return code_files_lead_to(shop->outlet.files,
				  shop->sites.arena->session->sites[top->site].location - 1,
				  record->caller.caller - 1);
}

bool build_entry(struct workshop *shop, struct task *task, struct call_record *record)
{
	describe_entry(shop, task, record);

	struct place place = place_of_entry(task, record);

	ASSUME(task->home);
	if (!place.has_caller && place.stack != task->stack &&
	    is_called_from_afar(shop, task, record))
		place = (struct place){task->stack, task->stack->frames.count, 1, true};
	if (must_wait_for_others(task, &place))
		return false;

	struct stack *stack = place.stack ?: new_stack(shop, task, record);

	place.depth = survey_live_depth(&task->survey, stack, &shop->outlet, place.depth,
					record->resolved->body, record->flags);
	if (stack == task->stack && place.depth == stack->frames.count &&
	    repeats_library_call(shop, stack, record)) {
		replace_library_call(shop, task, record);
		task_mark_pauses(shop, task);
		return true;
	}
	task_mark_pauses(shop, task);
	task_run_stack(shop, task, stack, record->moment.time);
	stack_unwind(stack, &shop->outlet, place.depth, record->moment.time);
	if ((record->flags & (CALL_TAIL | SITE_PAIRED)) == CALL_TAIL)
		close_cycle(shop, stack, record);
	/* The chain may have ended there, or been found dead. */
	if (!(record->flags & SITE_PAIRED) &&
	    (!stack_top(stack) || stack_top(stack)->slot != record->slot))
		record->flags &= ~CALL_TAIL;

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
		if (frame->site == record->site)
			return depth;
	}
	return 0;
}

/* The library call at the start of a chain has an exit of its own to come, with its result. */
static bool awaits_own_exit(const struct workshop *shop, const struct frame *frame,
			    const struct call_record *record)
{
	return (frame->flags & (SITE_LIBRARY | CALL_TAIL)) == SITE_LIBRARY &&
	       !(record->flags & SITE_LIBRARY) &&
	       code_files_hook_return(shop->outlet.files, frame->caller);
}

/* A chain of tail calls ends as one, down to a call whose own exit is still to come. */
static void pop_chain(struct workshop *shop, struct stack *stack, size_t depth,
		      const struct call_record *record)
{
	struct moment bare = {.time = record->moment.time};

	while (stack->frames.count > depth)
		stack_pop(stack, &shop->outlet, &bare, 0);

	struct frame own = *stack_top(stack);
	struct moment without_values = {.time = bare.time, .readings = record->moment.readings};

	stack_pop(stack, &shop->outlet,
		  own.function == record->resolved->function ? &record->moment : &without_values,
		  0);
	if ((own.flags & (CALL_TAIL | SITE_PAIRED)) != CALL_TAIL || record->is_chained)
		return;
	for (struct frame *top; (top = stack_top(stack)) && top->slot == own.slot &&
				!awaits_own_exit(shop, top, record);)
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
	struct place place = find_place(task, record->slot, UNKNOWN_BODY);

	if (!place.stack)
		return;
	task_run_stack(shop, task, place.stack, record->moment.time);
	stack_unwind(place.stack, &shop->outlet, place.depth, record->moment.time);
}

static bool build_paired_exit(struct workshop *shop, struct task *task,
			      const struct call_record *record)
{
	struct place place = place_of_paired_exit(&shop->sites, task, record);

	if (must_wait_for_others(task, &place))
		return false;
	if (!place.stack)
		return true;

	const struct frame *frame = &place.stack->frames.items[place.depth - 1];

	/* The next such exit is known at a glance, unless it may end a fiber. */
	if (frame->slot == record->slot && !(frame->flags & CALL_ROOT))
		shop->sites.all[frame->site].plain_exit = record->site;
	finish_call(shop, task, &place, place.depth, record);
	return true;
}

/* The innermost frame at this very slot, or NULL. */
static struct frame *frame_at(const struct place *place, uint64_t slot)
{
	struct frame *frame = place->depth ? &place->stack->frames.items[place->depth - 1] : NULL;

	return frame && frame->slot == slot && !(frame->flags & SITE_PAIRED) ? frame : NULL;
}

/* For an exit that names none of the calls at its slot: true if they end with it all the same. */
static bool ends_others(const struct frame *last, const struct call_record *record)
{
	if (record->is_chained || record->flags & CALL_RETURNS_TWICE)
		return false;
	return record->flags & SITE_LIBRARY ? ends_at_return(last) : last->flags & CALL_JUMPED;
}

bool build_exit(struct workshop *shop, struct task *task, const struct call_record *record)
{
	task_mark_pauses(shop, task);
	if (record->flags & SITE_PAIRED)
		return build_paired_exit(shop, task, record);

	struct place place = find_place(task, record->slot - 1, UNKNOWN_BODY);
	const struct frame *last = frame_at(&place, record->slot);
	size_t depth = depth_of_exit(&place, record);

	if (!depth && last && ends_others(last, record))
		depth = place.depth;
	if (must_wait_for_others(task,
				 depth || place.stack == task->home ? &place : &(struct place){0}))
		return false;
	if (depth)
		finish_call(shop, task, &place, depth, record);
	else if (record->flags & CALL_RETURNS_TWICE ||
		 (last && record->flags & SITE_LIBRARY && !record->is_chained))
		land(shop, task, record);
	return true;
}

void build_tail(struct task *task, uint64_t slot)
{
	struct place place = find_place(task, slot - 1, UNKNOWN_BODY);
	struct frame *frame = frame_at(&place, slot);

	if (frame)
		frame->flags |= CALL_JUMPED;
}
