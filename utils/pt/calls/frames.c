#include "utils/pt/calls/frames.h"

#define MAX_STUB_WEIGHT 255

void frames_flush(struct call_builder *builder)
{
	const struct call_listener *listener = &builder->listener;
	struct event_queue *queue = &builder->queue;

	if (queue->count)
		listener->take(listener->context, queue->events, queue->count);
	queue->count = 0;
}

static inline struct event *emit(const struct call_stack *stack, enum event_kind kind,
				 uint32_t function, uint8_t flags)
{
	struct event_queue *queue = &stack->builder->queue;

	if (UNLIKELY(queue->count == CALL_EVENTS_AT_ONCE))
		frames_flush(stack->builder);

	struct event *event = &queue->events[queue->count++];

	*event = (struct event){
		.time = stack->now,
		.function = function,
		.thread = stack->thread,
		.kind = kind,
		.flags = flags,
	};
	return event;
}

static NOT_INLINED void identify(struct call_builder *builder, const struct code_function *function)
{
	const struct call_listener *listener = &builder->listener;

	frames_flush(builder);
	vector_extend_to(&builder->ids, (size_t)function->number + 1);
	builder->ids.items[function->number] = listener->identify(listener->context, function) + 1;
}

static inline uint32_t id_of(struct call_builder *builder, const struct code_function *function)
{
	if (UNLIKELY(function->number >= builder->ids.count ||
		     !builder->ids.items[function->number]))
		identify(builder, function);
	return builder->ids.items[function->number] - 1;
}

static bool is_shown(const struct frame *frame)
{
	return frame->function && !frame->is_hidden;
}

void frames_push(struct call_stack *stack, uint8_t event_flags)
{
	struct frame *frame = &stack->frames.items[stack->frames.count++];

	if (!is_shown(frame))
		return;
	frame->id = id_of(stack->builder, frame->function);
	emit(stack, EVENT_ENTRY, frame->id, event_flags);
}

static void weigh(struct call_builder *builder, const struct frame *frame, struct event *exit)
{
	struct weights *weights = &builder->queue.weights[exit - builder->queue.events];
	uint64_t instructions = frame->instructions + frame->arrival.stub_instructions;
	uint64_t branches = frame->branches + frame->arrival.stub_branches;
	uint64_t stub_instructions = MIN(frame->arrival.stub_instructions, MAX_STUB_WEIGHT);
	uint64_t stub_branches = MIN(frame->arrival.stub_branches, MAX_STUB_WEIGHT);

	*weights = (struct weights){
		.instructions = instructions - stub_instructions,
		.stub_instructions = stub_instructions,
		.branches = branches - stub_branches,
		.stub_branches = stub_branches,
	};
	exit->payload = (const uint8_t *)weights;
	builder->totals.instructions += instructions;
	builder->totals.branches += branches;
}

void frames_pop(struct call_stack *stack, uint8_t event_flags)
{
	const struct frame *frame = &stack->frames.items[--stack->frames.count];

	stack->doubtful_depth = MIN(stack->doubtful_depth, stack->frames.count);
	if (UNLIKELY(frame->kind == FRAME_HOOK))
		hooks_leave(stack, frame);
	if (is_shown(frame))
		weigh(stack->builder, frame,
		      emit(stack, EVENT_EXIT, frame->id, event_flags | EVENT_WEIGHTED));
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
	struct event *mark = emit(stack, EVENT_MARK, type, 0);

	mark->payload = (const uint8_t *)words->data;
	mark->payload_size = MIN(words->length, UINT16_MAX);
	frames_flush(stack->builder);
	words->length = 0;
}
