#include "utils/pt/calls/frames.h"

#define MAX_STUB_WEIGHT 255

static void emit(const struct call_stack *stack, struct event event)
{
	const struct call_listener *listener = &stack->builder->listener;

	event.time = stack->now;
	event.thread = stack->thread;
	listener->take(listener->context, &event);
}

static uint32_t id_of(struct call_builder *builder, const struct code_function *function)
{
	vector_extend_to(&builder->ids, (size_t)function->number + 1);

	uint32_t *known = &builder->ids.items[function->number];

	if (UNLIKELY(!*known))
		*known = builder->listener.identify(builder->listener.context, function) + 1;
	return *known - 1;
}

static bool is_shown(const struct frame *frame)
{
	return frame->function && !frame->is_hidden;
}

void frames_push(struct call_stack *stack, const struct frame *frame, uint8_t event_flags)
{
	vector_push(&stack->frames, *frame);
	if (is_shown(frames_top(stack)))
		emit(stack, (struct event){
				    .kind = EVENT_ENTRY,
				    .function = id_of(stack->builder, frames_top(stack)->function),
				    .flags = event_flags,
			    });
}

void frames_pop(struct call_stack *stack, uint8_t event_flags)
{
	const struct frame *frame = &stack->frames.items[--stack->frames.count];
	struct pt_totals *totals = &stack->builder->totals;

	stack->doubtful_depth = MIN(stack->doubtful_depth, stack->frames.count);
	if (UNLIKELY(frame->kind == FRAME_HOOK))
		hooks_leave(stack, frame);
	if (!is_shown(frame))
		return;

	uint64_t instructions = frame->instructions + frame->arrival.stub_instructions;
	uint64_t branches = frame->branches + frame->arrival.stub_branches;
	struct weights weights = {
		.stub_instructions = MIN(frame->arrival.stub_instructions, MAX_STUB_WEIGHT),
		.stub_branches = MIN(frame->arrival.stub_branches, MAX_STUB_WEIGHT),
	};

	weights.instructions = instructions - weights.stub_instructions;
	weights.branches = branches - weights.stub_branches;
	totals->instructions += instructions;
	totals->branches += branches;
	emit(stack, (struct event){
			    .kind = EVENT_EXIT,
			    .function = id_of(stack->builder, frame->function),
			    .flags = event_flags | EVENT_WEIGHTED,
			    .payload = (const uint8_t *)&weights,
		    });
}

void frames_return(struct call_stack *stack)
{
	for (bool goes_on = true; goes_on && frames_top(stack)->function;) {
		goes_on = frames_top(stack)->is_tail;
		frames_pop(stack, 0);
	}
}

void frames_cut(struct call_stack *stack, size_t depth, uint8_t event_flags)
{
	while (stack->frames.count > depth) {
		bool is_doubtful = stack->frames.count <= stack->doubtful_depth;

		frames_pop(stack, is_doubtful && event_flags == EVENT_UNWOUND ? EVENT_ESTIMATED
									      : event_flags);
	}
}

void frames_mark(struct call_stack *stack, enum mark_type type)
{
	struct text *words = &stack->builder->words;

	emit(stack, (struct event){
			    .kind = EVENT_MARK,
			    .function = type,
			    .payload = (const uint8_t *)words->data,
			    .payload_size = MIN(words->length, UINT16_MAX),
		    });
	words->length = 0;
}
