/*
 * Turns a run through patched code back into one through the program's own.
 *
 * From the first patch until the thread is back in code that is as it was, the transfer is diverted
 * and keeps the program's place. What has left no instruction in the stubs, such as a no-op or a
 * PLT stub, is run when the thread turns up beyond it. So is a return or an indirect branch, whose
 * target shows only after the hooks.
 */
#include "utils/pt/calls/frames.h"

static bool is_indirect(const struct instruction *branch)
{
	return branch->kind > BRANCH_CONDITIONAL && !branch->is_direct &&
	       !instruction_is_far(branch);
}

/* Runs one of the program's own instructions. `next` is 0 if it is unknown. */
static void run_original(struct call_stack *stack, const struct block *original, uint64_t next,
			 uint64_t time)
{
	struct step step = {.block = original,
			    .value = next,
			    .time = time,
			    .thread = stack->thread,
			    .count = 1};

	frames_run(stack, &step);
	stack->transfer.next = next;
	stack->transfer.is_diverted = true;
}

/* No call is opened for a hook. One that is jumped to returns for the function. */
static void run_hook_call(struct call_stack *stack, const struct block *original, uint64_t next,
			  uint64_t time)
{
	const struct instruction *branch = &original->last;
	struct transfer *transfer = &stack->transfer;

	run_original(stack, original, next, time);
	if (branch->kind == BRANCH_CALL) {
		transfer->kind = TRANSFER_JUMP;
		transfer->next = instruction_end(branch);
	} else if (next != instruction_end(branch)) {
		transfer->kind = TRANSFER_RETURN;
		transfer->next = 0;
	}
}

static const struct block *original_at(const struct call_stack *stack, uint64_t address)
{
	const struct recording *recording = stack->builder->recording;

	return block_store_original(stack->builder->blocks,
				    recording->threads.items[stack->thread].space, address,
				    recording_code_time(recording, stack->now));
}

/* False if it cannot have run unseen. The only calls that can are those of hooks. */
static bool run_unseen(struct call_stack *stack, const struct block *original, uint64_t goal)
{
	const struct instruction *instruction = &original->last;

	if (instruction->kind == BRANCH_NONE)
		run_original(stack, original, instruction_end(instruction), stack->now);
	else if (instruction->kind == BRANCH_CALL)
		run_hook_call(stack, original, instruction->target, stack->now);
	else if (is_indirect(instruction))
		run_original(stack, original, goal, stack->now);
	else
		return false;
	return true;
}

/* The program has come to an address. */
static void catch_up(struct call_stack *stack, uint64_t goal)
{
	struct transfer *transfer = &stack->transfer;
	const struct block *from = transfer->from;

	if (transfer->pending) {
		run_original(stack, TAKE(transfer->pending), goal, stack->now);
	} else if (from && from->address == goal && instruction_is_far(&from->last)) {
		transfer->next = goal; /* the system call starts again */
	}
	while (transfer->next && transfer->next != goal) {
		const struct block *original = original_at(stack, transfer->next);

		if (!original || !run_unseen(stack, original, goal))
			break;
	}
	transfer->next = goal;
}

static void run_copy(struct call_stack *stack, const struct step *step)
{
	const struct block *copy = step->block;
	const struct instruction *instruction = &copy->original->last;
	bool goes_on = instruction->kind == BRANCH_NONE || instruction_is_far(instruction) ||
		       (instruction->kind == BRANCH_CONDITIONAL &&
			step->value == instruction_end(&copy->last));
	uint64_t next = goes_on ? instruction_end(instruction) : instruction->target;

	if (instruction_is_far(instruction)) {
		/* The kernel is told of by the addresses that it really has. */
		run_original(stack, copy->original, 0, step->time);
		stack->transfer.next = next;
		if (step->value)
			frames_interrupt(stack, FRAME_KERNEL, instruction_end(&copy->last));
	} else if (copy->patch_role == PATCH_HOOK_CALL) {
		run_hook_call(stack, copy->original, next, step->time);
	} else if (is_indirect(instruction)) {
		stack->transfer.pending = copy->original;
	} else {
		run_original(stack, copy->original, next, step->time);
	}
}

static void run_patch(struct call_stack *stack, const struct step *step)
{
	const struct block *block = step->block;
	struct transfer *transfer = &stack->transfer;
	enum patch_role role = block->patch_role;

	if (block->original) {
		catch_up(stack, block->original->address);
		frames_reach(stack, block->original);
		transfer->next = block->original->address;
		if (role == PATCH_COPY || role == PATCH_HOOK_CALL)
			run_copy(stack, step);
	}
	transfer->is_diverted = true;
	if (role == PATCH_IMPORT || role == PATCH_POINTER_LAUNCH) {
		transfer->is_hooked = true;
		transfer->is_by_pointer = role == PATCH_POINTER_LAUNCH;
	}
	if (role >= PATCH_LAUNCH)
		transfer->launch = role;
}

/* A hook that a stub has launched is over when its own frame leads out of libmcount. */
static void follow_hook(struct call_stack *stack, const struct block *block)
{
	enum transfer_kind kind = stack->transfer.kind;

	if (block->role == BLOCK_HOOK && kind == TRANSFER_JUMP)
		frames_top(stack)->function = block->function;
	else if (kind == TRANSFER_UNKNOWN)
		frames_pop(stack, 0);
	else if (block->role != BLOCK_HOOK || kind != TRANSFER_CALL)
		hooks_end_interlude(stack);
}

bool patches_take(struct call_stack *stack, const struct step *step)
{
	const struct block *block = step->block;
	struct transfer *transfer = &stack->transfer;

	if (frames_top(stack)->kind == FRAME_INTERLUDE)
		follow_hook(stack, block);
	if (block->role == BLOCK_PATCH) {
		run_patch(stack, step);
		return true;
	}
	if (transfer->launch && block->role == BLOCK_HOOK)
		hooks_begin_interlude(stack, block);
	else
		patches_rejoin(stack, block->address);
	return false;
}

void patches_rejoin(struct call_stack *stack, uint64_t address)
{
	struct transfer *transfer = &stack->transfer;

	if (!transfer->is_diverted)
		return;
	catch_up(stack, address);
	transfer->is_diverted = false;
	transfer->next = 0;
	transfer->launch = 0;
}
