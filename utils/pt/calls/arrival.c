/* Decides what it means for the stack that a thread has come to a block. */
#include "utils/pt/calls/frames.h"

static bool starts_function(const struct block *block)
{
	return block->function->size && block->image_address == block->function->address;
}

static bool is_indirect(const struct transfer *transfer)
{
	const struct block *from = transfer->from;

	return from && from->last.kind == BRANCH_JUMP && !from->last.is_direct;
}

/* Inlined, so that the new frame is built where it will lie. */
static ALWAYS_INLINE void enter(struct call_stack *stack, const struct block *block,
				struct frame start, uint8_t event_flags)
{
	struct frame *frame = frames_next(stack);

	*frame = start;
	frame->function = block->function;
	frame->arrival = stack->transfer;
	stack->transfer = (struct transfer){0};
	/* A stub goes on to a second one only while its symbol is not bound. */
	if (UNLIKELY(frame->arrival.stub_blocks > 1))
		frame->kind = FRAME_RESOLVER;
	if (UNLIKELY(block->role == BLOCK_HOOK || frames_top(stack)->is_hidden ||
		     frame->arrival.is_hooked))
		hooks_enter(stack, frame);
	frames_push(stack, event_flags);
}

static void call(struct call_stack *stack, const struct block *block)
{
	uint64_t return_address = instruction_end(&stack->transfer.from->last);

	if (UNLIKELY(block->function->role == FUNCTION_SETJMP)) {
		frames_top(stack)->setjmp_site = return_address;
		frames_top(stack)->was_jumped_to = false;
		map_set(&stack->builder->setjmp_sites, return_address, 1);
	}

	bool is_inner = frames_top(stack)->function == block->function && !starts_function(block);

	enter(stack, block, (struct frame){.return_address = return_address, .is_inner = is_inner},
	      0);
}

/* No call was seen that leads here, so none is counted unless the function starts here. */
static void enter_unseen(struct call_stack *stack, const struct block *block)
{
	const struct recorded_thread *thread =
		&stack->builder->recording->threads.items[stack->thread];
	uint8_t flags =
		EVENT_INHERITED | (thread->is_forked && !stack->has_run ? 0 : EVENT_EARLIER);
	/* The loader starts in code whose bounds no table gives. */
	bool is_entry_point = !stack->has_run && !thread->is_forked && !block->function->size;

	enter(stack, block, (struct frame){0},
	      starts_function(block) || is_entry_point ? 0 : flags);
}

static void find_again(struct call_stack *stack, const struct block *block)
{
	size_t depth = starts_function(block) ? 0 : frames_find_landing(stack, block);

	if (depth)
		frames_cut(stack, depth, EVENT_ESTIMATED);
	else
		enter_unseen(stack, block);
}

/* The depth of the frame for a block among the innermost call and those it returns for, or 0. */
static size_t find_in_chain(const struct call_stack *stack, const struct block *block)
{
	for (size_t depth = stack->frames.count;; depth--) {
		const struct frame *frame = &stack->frames.items[depth - 1];

		if (frame_holds(frame, block))
			return depth;
		if (!frame->is_tail)
			return 0;
	}
}

/* A tail call nests under its caller. One that comes back into its chain closes the chain. */
static void call_by_jump(struct call_stack *stack, const struct block *block)
{
	const struct frame *top = frames_top(stack);
	struct frame frame = {.is_tail = top->function != NULL};
	size_t depth = find_in_chain(stack, block);

	frame.return_address = frame.is_tail ? top->return_address : 0;
	if (depth && !starts_function(block)) {
		frames_cut(stack, depth, 0);
		return;
	}
	if (depth) {
		frame.is_tail = stack->frames.items[depth - 1].is_tail;
		frames_cut(stack, depth - 1, 0);
	}
	enter(stack, block, frame, 0);
}

/* The innermost frame was a detour, and what led into it now leads here. */
static void end_detour(struct call_stack *stack, const struct block *block)
{
	struct frame *detour = frames_top(stack);
	struct transfer *transfer = &stack->transfer;

	transfer->kind = detour->arrival.kind;
	transfer->from = detour->arrival.from;
	transfer->is_hooked = detour->arrival.is_hooked;
	detour->arrival.is_hooked = false;
	if (detour->is_hidden) {
		transfer->stub_instructions += detour->arrival.stub_instructions;
		transfer->stub_branches += detour->arrival.stub_branches;
	}
	frames_pop(stack, 0);
	frames_arrive(stack, block);
}

/* An indirect jump into the middle of a function: a longjmp, an exception or another stack. */
static void land(struct call_stack *stack, const struct block *block)
{
	size_t depth = frames_find_landing(stack, block);

	if (depth) {
		frames_cut(stack, depth, EVENT_UNWOUND);
		frames_top(stack)->was_jumped_to |=
			frames_top(stack)->setjmp_site == block->address;
	} else if (block->function->size && !frames_top(stack)->is_hidden) {
		frames_return(stack);
		enter_unseen(stack, block);
	} else {
		call_by_jump(stack, block);
	}
}

static void jump(struct call_stack *stack, const struct block *block)
{
	const struct frame *top = frames_top(stack);
	bool is_far = stack->transfer.kind == TRANSFER_JUMP && is_indirect(&stack->transfer);

	if (frame_holds(top, block) && stack->transfer.kind == TRANSFER_JUMP)
		return;
	if ((top->kind == FRAME_RESOLVER && is_far) ||
	    (top->kind == FRAME_HOOK && (block->role != BLOCK_HOOK || is_far))) {
		end_detour(stack, block);
		return;
	}
	if (is_far && !starts_function(block) && !find_in_chain(stack, block))
		land(stack, block);
	else
		call_by_jump(stack, block);
}

static void return_elsewhere(struct call_stack *stack, const struct block *block)
{
	bool was_called = frames_top(stack)->return_address;
	size_t depth =
		was_called && !starts_function(block) ? frames_find_landing(stack, block) : 0;

	if (depth && depth < stack->frames.count) {
		frames_cut(stack, depth, EVENT_UNWOUND);
		return;
	}
	frames_return(stack);
	if (frames_top(stack)->kind == FRAME_SIGNAL)
		enter(stack, block, (struct frame){.kind = FRAME_RESTORER}, 0);
	else if (was_called && starts_function(block))
		call_by_jump(stack, block); /* a retpoline */
	else
		find_again(stack, block);
}

static void return_to(struct call_stack *stack, const struct block *block)
{
	const struct frame *top = frames_top(stack);

	/* A return thunk calls into itself, drops that return address and returns for its caller.
	 */
	if (top->is_inner && top->return_address != block->address && !starts_function(block)) {
		frames_pop(stack, 0);
		top = frames_top(stack);
	}
	if (top->return_address == block->address) {
		frames_return(stack);
		if (!frame_holds(frames_top(stack), block))
			call_by_jump(stack, block);
	} else if (block->role == BLOCK_HOOK) {
		/* It has called what the program jumped to, and will return in its place. */
		hooks_begin_interlude(stack, block);
	} else {
		return_elsewhere(stack, block);
	}
}

static void handle_signal(struct call_stack *stack, const struct block *block)
{
	if (starts_function(block) || !block->function->size) {
		enter(stack, block, (struct frame){0}, 0);
		return;
	}
	/* No handler, then: the kernel, a debugger or a handler has moved the thread. */
	frames_pop(stack, 0);
	find_again(stack, block);
}

void frames_arrive(struct call_stack *stack, const struct block *block)
{
	switch ((enum transfer_kind)stack->transfer.kind) {
	case TRANSFER_CALL:
		call(stack, block);
		break;
	case TRANSFER_JUMP:
	case TRANSFER_STUB:
		jump(stack, block);
		break;
	case TRANSFER_RETURN:
		return_to(stack, block);
		break;
	case TRANSFER_SIGNAL:
		handle_signal(stack, block);
		break;
	case TRANSFER_KERNEL:
		enter(stack, block, (struct frame){0}, 0);
		break;
	case TRANSFER_UNKNOWN:
		find_again(stack, block);
		break;
	}
}
