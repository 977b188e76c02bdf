/* Hands the calls that are open at a fork down to the new process. */
#include "utils/pt/calls/frames.h"

void frames_note_fork(struct call_stack *stack)
{
	struct fork_point point = {.time = stack->now, .address = stack->expected};

	vector_for_each(frame, &stack->frames)
		vector_push(&point.frames, *frame);
	vector_push(&stack->builder->forks[stack->thread], point);
}

/* The last fork that the creator began before the thread started. */
static const struct fork_point *find_fork(const struct call_stack *stack, uint64_t address)
{
	const struct call_builder *builder = stack->builder;
	const struct recorded_thread *thread = &builder->recording->threads.items[stack->thread];
	uint64_t start_time = builder->recording->has_time ? thread->start_time : UINT64_MAX;
	const struct fork_point *found = NULL;

	if (!thread->is_forked || thread->creator == NO_ID)
		return NULL;
	vector_for_each(point, &builder->forks[thread->creator])
		if (point->address == address && (!found || point->time <= start_time))
			found = point;
	return found;
}

void frames_inherit(struct call_stack *stack, uint64_t address)
{
	const struct fork_point *point = find_fork(stack, address);

	if (!point)
		return;
	for (size_t i = 1; i < point->frames.count; i++) {
		struct frame *frame = frames_next(stack);

		*frame = point->frames.items[i];
		frame->instructions = 0;
		frame->branches = 0;
		frame->arrival.stub_instructions = 0;
		frame->arrival.stub_branches = 0;
		frames_push(stack, EVENT_INHERITED);
	}
	stack->expected = address;
	stack->transfer.kind = TRANSFER_JUMP;
}
