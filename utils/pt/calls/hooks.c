/* Hides libmcount's code, and tells the listener what it has recorded. */
#include "utils/pt/calls/frames.h"

static void notify(const struct call_stack *stack, enum hook_notice notice)
{
	const struct call_listener *listener = &stack->builder->listener;

	if (!listener->notice_hook)
		return;
	frames_flush(stack->builder);
	listener->notice_hook(listener->context, stack->thread, notice, stack->now);
}

static const char *plain_name(const struct code_function *function)
{
	return function->symbol + strspn(function->symbol, "_");
}

static bool stands_in_for(const struct code_function *hook, const struct code_function *function)
{
	const char *own = plain_name(hook);
	const char *real = plain_name(function);

	return !strcmp(own, real) || (!strncmp(own, "exec", 4) && !strncmp(real, "exec", 4));
}

/* The hook that is calling the real one of a function such as dlopen, or NULL. */
static struct frame *find_stand_in(const struct call_stack *stack,
				   const struct code_function *function)
{
	struct frame *frame = frames_top(stack);

	if (!frame->function || !frame->function->image->is_hooks)
		return NULL;
	while (frame->is_hidden && frame->kind != FRAME_HOOK && frame->kind != FRAME_INTERLUDE)
		frame--;
	return frame->kind == FRAME_HOOK && stands_in_for(frame->function, function) ? frame : NULL;
}

void hooks_enter(struct call_stack *stack, struct frame *frame)
{
	const struct code_image *image = frame->function->image;
	const struct block *from = frame->arrival.from;
	bool is_hook = image->is_hooks;

	if (frame->arrival.is_by_pointer &&
	    (image->is_anonymous || (from && from->function->image == image)))
		frame->arrival.is_hooked = false;
	if (frames_top(stack)->is_hidden) {
		struct frame *stand_in = is_hook ? NULL : find_stand_in(stack, frame->function);

		frame->is_hidden = !stand_in;
		if (!stand_in)
			return;
		frame->arrival.is_hooked = stand_in->arrival.is_hooked;
		stand_in->arrival.is_hooked = false;
	} else if (is_hook) {
		frame->kind = FRAME_HOOK;
		frame->is_hidden = true;
		return;
	}
	if (frame->arrival.is_hooked && frame->kind != FRAME_RESOLVER)
		notify(stack, NOTICE_LIBRARY_CALL);
}

void hooks_leave(const struct call_stack *stack, const struct frame *hook)
{
	if (hook->arrival.is_hooked)
		notify(stack, NOTICE_HIDDEN_LIBRARY_CALL);
	else if (!strcmp(hook->function->symbol, "__cyg_profile_func_enter"))
		notify(stack, NOTICE_PAIRED_ENTRY);
	else if (!strcmp(hook->function->symbol, "__cyg_profile_func_exit"))
		notify(stack, NOTICE_PAIRED_EXIT);
}

void hooks_begin_interlude(struct call_stack *stack, const struct block *block)
{
	*frames_next(stack) = (struct frame){
		.function = block->function,
		.arrival = stack->transfer,
		.kind = FRAME_INTERLUDE,
		.is_hidden = true,
	};
	frames_push(stack, 0);
	stack->transfer = (struct transfer){.kind = TRANSFER_JUMP};
}

void hooks_end_interlude(struct call_stack *stack)
{
	struct transfer *transfer = &stack->transfer;

	*transfer = frames_top(stack)->arrival;
	frames_pop(stack, 0);
	if (transfer->launch == PATCH_PAIRED_ENTRY)
		notify(stack, NOTICE_PAIRED_ENTRY);
	else if (transfer->launch == PATCH_PAIRED_EXIT)
		notify(stack, NOTICE_PAIRED_EXIT);
	transfer->launch = 0;
}
