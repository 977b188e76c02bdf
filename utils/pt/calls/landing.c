/* Finds the call that a longjmp, an exception or the end of a gap goes on in. */
#include "utils/pt/calls/frames.h"

/* Each is asked about a frame of the right function. `callee` is the one above it, or NULL. */
typedef bool landing_rule(const struct call_stack *stack, const struct frame *frame,
			  const struct frame *callee, const struct block *block);

bool frame_holds(const struct frame *frame, const struct block *block)
{
	const struct code_function *own = frame->function;

	return own == block->function || (own && !own->size && !block->function->size &&
					  own->image == block->function->image);
}

static bool called_setjmp(const struct call_stack *stack, const struct frame *frame,
			  const struct frame *callee, const struct block *block)
{
	(void)stack;
	(void)callee;
	return frame->setjmp_site == block->address;
}

/* A call that was jumped to and jumps itself is most often passing an error on. */
static bool awaits_longjmp(const struct call_stack *stack, const struct frame *frame,
			   const struct frame *callee, const struct block *block)
{
	return called_setjmp(stack, frame, callee, block) && !frame->was_jumped_to;
}

static bool catches(const struct call_stack *stack, const struct frame *frame,
		    const struct frame *callee, const struct block *block)
{
	(void)frame;
	if (!callee || callee->is_tail || !callee->return_address)
		return false;

	/* A call's last byte, or the first of an instruction that raised a signal. */
	uint64_t site = callee->return_address - (callee->function != NULL);

	return block_store_landing_pad(stack->builder->blocks, block->function->image,
				       site - block->address + block->image_address) ==
	       block->image_address;
}

static bool called_from_there(const struct call_stack *stack, const struct frame *frame,
			      const struct frame *callee, const struct block *block)
{
	(void)stack;
	(void)frame;
	return callee && !callee->is_tail && callee->return_address == block->address;
}

static size_t find(const struct call_stack *stack, const struct block *block, size_t depth,
		   landing_rule *rule)
{
	for (; depth > 1; depth--) {
		const struct frame *frame = &stack->frames.items[depth - 1];
		const struct frame *callee = depth < stack->frames.count ? frame + 1 : NULL;

		if (frame_holds(frame, block) && (!rule || rule(stack, frame, callee, block)))
			return depth;
	}
	return 0;
}

size_t frames_find_landing(const struct call_stack *stack, const struct block *block)
{
	size_t innermost = find(stack, block, stack->frames.count, NULL);

	if (!innermost)
		return 0;
	if (map_find(&stack->builder->setjmp_sites, block->address))
		return find(stack, block, innermost, awaits_longjmp) ?: find(stack, block, innermost, called_setjmp) ?: innermost;
	if (!find(stack, block, innermost - 1, NULL))
		return innermost;
	return find(stack, block, innermost, catches)
		       ?: find(stack, block, innermost, called_from_there) ?: innermost;
}
