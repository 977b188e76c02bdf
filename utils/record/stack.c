#include "utils/record/stack.h"

struct stack *stack_create(uint32_t thread, bool is_fiber)
{
	struct stack *stack = xcalloc(1, sizeof(*stack));

	stack->stream.thread = thread;
	stack->stream.is_fiber = is_fiber;
	return stack;
}

void stack_destroy(struct stack *stack, struct outlet *outlet)
{
	outlet_close(outlet, &stack->stream);
	vector_deinit(&stack->frames);
	vector_deinit(&stack->readings);
	free(stack);
}

static void add_event(struct stack *stack, struct outlet *outlet, struct event *event,
		      const struct moment *moment)
{
	if (outlet->unfiltered_counts)
		return;
	stack->last_time = MAX(stack->last_time, moment->time);
	event->time = stack->last_time;
	event->thread = stack->stream.thread;
	event->payload = moment->payload;
	event->payload_size = moment->payload_size;
	outlet_add(outlet, &stack->stream, event);
}

void stack_push(struct stack *stack, struct outlet *outlet, const struct frame *frame,
		const struct moment *moment, uint8_t event_flags)
{
	struct event entry = {
		.kind = EVENT_ENTRY, .function = frame->function, .flags = event_flags};

	if (outlet->unfiltered_counts && !(event_flags & EVENT_INHERITED))
		edge_counts_add_call(outlet->unfiltered_counts,
				     stack_top(stack) ? stack_top(stack)->function : NO_ID,
				     frame->function);
	vector_push(&stack->frames, *frame);
	add_event(stack, outlet, &entry, moment);
	/* An instrumented library reports the same call again, and knows more about it. */
	outlet->last_may_change = frame->flags & SITE_LIBRARY && !outlet->unfiltered_counts;
	if (UNLIKELY(moment->readings))
		readings_enter(stack, outlet, moment->readings);
}

void stack_pop(struct stack *stack, struct outlet *outlet, const struct moment *moment,
	       uint8_t event_flags)
{
	struct event exit = {
		.kind = EVENT_EXIT, .function = stack_top(stack)->function, .flags = event_flags};

	if (UNLIKELY(stack->readings.count || moment->readings))
		readings_leave(stack, outlet, moment->readings, moment->time);
	stack->frames.count--;
	add_event(stack, outlet, &exit, moment);
}

bool stack_may_have_returned(const struct stack *stack, const struct outlet *outlet, size_t depth)
{
	const struct frame *first = &stack->frames.items[depth - 1];
	const struct frame *last = first;

	/* A chain of tail calls ends as its last call does. */
	while (last < vector_last(&stack->frames) && last[1].flags & CALL_TAIL)
		last++;
	while (first > stack->frames.items && first->flags & CALL_TAIL)
		first--;
	return ends_at_return(last) && !code_files_hook_return(outlet->files, first->caller);
}

void stack_unwind(struct stack *stack, struct outlet *outlet, size_t depth, uint64_t time)
{
	bool is_estimated = false;

	for (bool is_in_chain = false; stack->frames.count > depth;) {
		if (!is_in_chain)
			is_estimated = stack_may_have_returned(stack, outlet, stack->frames.count);
		is_in_chain = stack_top(stack)->flags & CALL_TAIL;
		stack_pop(stack, outlet, &(struct moment){.time = time},
			  is_estimated ? EVENT_ESTIMATED : EVENT_UNWOUND);
	}
}

void stack_suspend(struct stack *stack, struct outlet *outlet, uint64_t time)
{
	stack->runner = NULL;
	if (!stack->frames.count)
		return;
	stack->needs_resume = true;
	add_event(stack, outlet, &(struct event){.kind = EVENT_SUSPEND},
		  &(struct moment){.time = time});
}

void stack_resume(struct stack *stack, struct outlet *outlet, uint32_t thread, uint64_t time)
{
	if (!stack->needs_resume && stack->stream.thread == thread)
		return;
	stack->needs_resume = false;
	stack->stream.thread = thread;
	add_event(stack, outlet, &(struct event){.kind = EVENT_RESUME},
		  &(struct moment){.time = time});
}

void stack_mark(struct stack *stack, struct outlet *outlet, enum mark_type type, uint64_t duration,
		uint64_t time)
{
	struct event mark = {.kind = EVENT_MARK, .function = type, .duration = duration};

	add_event(stack, outlet, &mark, &(struct moment){.time = time});
}

size_t space_fiber_index(const struct address_space *space, uint64_t address)
{
	return FIRST_WHERE(i, 0, space->fibers.count, space->fibers.items[i]->anchor >= address);
}

void space_add_fiber(struct address_space *space, struct stack *fiber)
{
	size_t index = space_fiber_index(space, fiber->anchor);
	struct stack **end = vector_add(&space->fibers);
	struct stack **place = space->fibers.items + index;

	memmove(place + 1, place, (end - place) * vector_item_size(&space->fibers));
	*place = fiber;
}

void space_remove_fiber(struct address_space *space, const struct stack *fiber)
{
	struct stack **place = space->fibers.items + space_fiber_index(space, fiber->anchor);
	struct stack **last = space->fibers.items + --space->fibers.count;

	while (*place != fiber)
		place++;
	memmove(place, place + 1, (last - place) * vector_item_size(&space->fibers));
}

static size_t first_announced_after(const struct address_space *space, uint64_t address)
{
	return FIRST_WHERE(i, 0, space->announced.count, space->announced.items[i].end > address);
}

void space_announce_stack(struct address_space *space, struct address_range bounds)
{
	range_vector *all = &space->announced;
	size_t first = first_announced_after(space, bounds.start);
	size_t end = FIRST_WHERE(i, first, all->count, all->items[i].start >= bounds.end);

	if (bounds.start >= bounds.end)
		return;
	vector_reserve(all, all->count + 1);
	memmove(all->items + first + 1, all->items + end, (all->count - end) * sizeof(bounds));
	all->items[first] = bounds;
	all->count += first + 1 - end;
}

struct address_range space_announced_stack(const struct address_space *space, uint64_t slot)
{
	size_t index = first_announced_after(space, slot);
	bool is_found =
		index < space->announced.count && space->announced.items[index].start <= slot;

	return is_found ? space->announced.items[index] : (struct address_range){0};
}
