#include "utils/pt/calls/frames.h"

struct call_builder *call_builder_create(const struct walk_settings *walk,
					 const struct call_listener *listener)
{
	struct call_builder *builder = xcalloc(1, sizeof(*builder));
	size_t thread_count = walk->recording->threads.count;

	builder->recording = walk->recording;
	builder->blocks = walk->blocks;
	builder->listener = *listener;
	builder->stacks = xcalloc(thread_count + 1, sizeof(*builder->stacks));
	builder->forks = xcalloc(thread_count + 1, sizeof(*builder->forks));
	return builder;
}

void call_builder_destroy(struct call_builder *builder)
{
	for (size_t i = 0; i < builder->recording->threads.count; i++) {
		vector_deinit(&builder->stacks[i].frames);
		vector_for_each(point, &builder->forks[i])
			vector_deinit(&point->frames);
		vector_deinit(&builder->forks[i]);
	}
	vector_deinit(&builder->ids);
	map_deinit(&builder->setjmp_sites);
	text_deinit(&builder->words);
	free(builder->stacks);
	free(builder->forks);
	free(builder);
}

static struct call_stack *stack_of(struct call_builder *builder, uint32_t thread)
{
	struct call_stack *stack = &builder->stacks[thread];

	if (!stack->frames.count) {
		stack->builder = builder;
		stack->thread = thread;
		vector_push(&stack->frames, (struct frame){0});
	}
	return stack;
}

static inline void observe(const struct call_stack *stack, const struct step *step)
{
	const struct call_listener *listener = &stack->builder->listener;

	if (LIKELY(!listener->observe) ||
	    (frames_top(stack)->is_hidden && step->kind != STEP_PACKETS))
		return;

	bool is_stub = step->kind == STEP_RUN && step->block->role == BLOCK_STUB;
	struct sighting seen = {
		.step = step,
		.buffer = stack->builder->buffer,
		.function = is_stub ? step->block->function : frames_top(stack)->function,
		.duration = step->time - MIN(stack->now, step->time),
	};

	frames_flush(stack->builder);
	listener->observe(listener->context, &seen);
}

static void describe_place(struct call_stack *stack, uint64_t address)
{
	struct call_builder *builder = stack->builder;
	const struct recording *recording = builder->recording;
	struct code_place place =
		block_store_locate(builder->blocks, recording->threads.items[stack->thread].space,
				   address, recording_code_time(recording, stack->now));

	text_puts(&builder->words, " at ");
	code_place_put(&place, DEMANGLE_SIMPLE, &builder->words);
}

/* Marks the samples of other events up to a time. */
static void tell_samples(struct call_stack *stack, uint64_t time)
{
	const struct recording *recording = stack->builder->recording;
	const struct recorded_thread *thread = &recording->threads.items[stack->thread];

	for (; stack->samples_told < thread->samples.count; stack->samples_told++) {
		const struct event_sample *sample = &thread->samples.items[stack->samples_told];

		stack->next_sample = recording->has_time ? sample->time : UINT64_MAX;
		if (stack->next_sample > time)
			return;
		if (recording->has_time)
			stack->now = MAX(stack->now, MIN(sample->time, INT64_MAX));
		perf_source_describe(&recording->file.sources.items[sample->source],
				     &stack->builder->words);
		if (sample->ip)
			describe_place(stack, sample->ip);
		frames_mark(stack, MARK_TEXT);
	}
	stack->next_sample = UINT64_MAX;
}

static inline void pass_time(struct call_stack *stack, uint64_t time)
{
	if (UNLIKELY(time >= stack->next_sample))
		tell_samples(stack, time);
	stack->now = time;
}

/* Stubs that led to no new call count for the one that is running. */
static void drop_transfer(struct call_stack *stack)
{
	struct transfer *arrival = &frames_top(stack)->arrival;

	arrival->stub_instructions += stack->transfer.stub_instructions;
	arrival->stub_branches += stack->transfer.stub_branches;
	stack->transfer = (struct transfer){0};
}

void frames_interrupt(struct call_stack *stack, enum frame_kind kind, uint64_t address)
{
	struct frame *frame = frames_next(stack);

	*frame = (struct frame){
		.kind = kind,
		.return_address = address,
		.arrival = stack->transfer,
		.is_hidden = kind == FRAME_KERNEL && frames_top(stack)->is_hidden,
	};
	frames_push(stack, 0);
	stack->transfer =
		(struct transfer){.kind = kind == FRAME_KERNEL ? TRANSFER_KERNEL : TRANSFER_SIGNAL};
}

/* Goes back to what the frame at this depth interrupted. */
static void end_interruption(struct call_stack *stack, size_t depth)
{
	frames_cut(stack, depth, 0);
	stack->transfer = frames_top(stack)->arrival;
	stack->expected = frames_top(stack)->return_address;
	frames_pop(stack, 0);
}

/* The kernel lets the thread go on. A system call may start again. */
static void resume(struct call_stack *stack, uint64_t address)
{
	const struct block *from = stack->transfer.from;

	if (frames_top(stack)->kind == FRAME_RESTORER && from && instruction_is_far(&from->last))
		end_interruption(stack, stack->frames.count - 1);
	if (!stack->expected)
		drop_transfer(stack);
	else if (address != stack->expected && address != stack->expected - SYSCALL_SIZE)
		frames_interrupt(stack, FRAME_SIGNAL, stack->expected);
	stack->expected = 0;
}

static void leave_kernel(struct call_stack *stack, uint64_t address)
{
	size_t depth = stack->frames.count;

	while (depth && stack->frames.items[depth - 1].kind != FRAME_KERNEL)
		depth--;
	stack->expected = 0;
	if (depth)
		end_interruption(stack, depth);
	else if ((int64_t)stack->transfer.from->address < 0)
		frames_cut(stack, 1, 0);
	resume(stack, address);
}

static inline void depart(struct call_stack *stack, const struct instruction *branch, uint64_t next)
{
	struct frame *top = frames_top(stack);

	top->branches++;
	if (branch->kind <= BRANCH_JUMP)
		return;
	if (instruction_is_true_call(branch))
		stack->transfer.kind = TRANSFER_CALL;
	else if (branch->kind == BRANCH_RETURN && next && next == top->return_address)
		frames_return(stack);
	else if (branch->kind == BRANCH_RETURN)
		stack->transfer.kind = TRANSFER_RETURN;
	else if (branch->kind == BRANCH_FAR_CALL && next)
		frames_interrupt(stack, FRAME_KERNEL, instruction_end(branch));
	else if (branch->kind == BRANCH_FAR_RETURN && next)
		leave_kernel(stack, next);
}

static void pass_stub(struct call_stack *stack, const struct step *step)
{
	struct transfer *transfer = &stack->transfer;

	if (transfer->kind == TRANSFER_JUMP)
		transfer->kind = TRANSFER_STUB;
	transfer->stub_blocks += step_branch(step) != NULL;
	transfer->stub_branches += step_branch(step) != NULL;
	transfer->stub_instructions += step->count;
	observe(stack, step);
	pass_time(stack, step->time);
}

static void arrive(struct call_stack *stack, const struct block *block)
{
	frames_arrive(stack, block);
	drop_transfer(stack);
	stack->transfer.kind = TRANSFER_JUMP;
	stack->is_in_gap = false;
	stack->has_run = true;
}

static inline void reach(struct call_stack *stack, const struct block *block)
{
	if (stack->transfer.kind != TRANSFER_JUMP || frames_top(stack)->function != block->function)
		arrive(stack, block);
}

void frames_reach(struct call_stack *stack, const struct block *block)
{
	if (block->role != BLOCK_STUB)
		reach(stack, block);
}

/* A call has begun even if its first instruction faults. */
static void arrive_early(struct call_stack *stack, uint64_t address)
{
	const struct recording *recording = stack->builder->recording;

	if ((stack->transfer.kind != TRANSFER_CALL && !stack->transfer.pending) || !address)
		return;

	const struct block *block = block_store_find(
		stack->builder->blocks,
		space_holding(recording->threads.items[stack->thread].space, address), address,
		recording_code_time(recording, stack->now));

	if (!block || block->role == BLOCK_PATCH || stack->transfer.launch)
		return;
	patches_rejoin(stack, address);
	if (stack->transfer.kind == TRANSFER_CALL)
		frames_reach(stack, block);
}

static ALWAYS_INLINE void run_as_is(struct call_stack *stack, const struct step *step)
{
	const struct block *block = step->block;
	const struct instruction *branch = step_branch(step);

	if (UNLIKELY(block->role == BLOCK_STUB)) {
		pass_stub(stack, step);
		return;
	}
	reach(stack, block);
	observe(stack, step);
	frames_top(stack)->instructions += step->count;
	stack->transfer.from = block;
	pass_time(stack, step->time);
	if (branch)
		depart(stack, branch, step->value);
}

void frames_run(struct call_stack *stack, const struct step *step)
{
	run_as_is(stack, step);
}

static inline void run(struct call_stack *stack, const struct step *step)
{
	bool may_be_patched = step->block->role == BLOCK_PATCH || stack->transfer.is_diverted ||
			      frames_top(stack)->kind == FRAME_INTERLUDE;

	if (UNLIKELY(may_be_patched) && patches_take(stack, step))
		pass_time(stack, step->time);
	else
		run_as_is(stack, step);
}

static inline void run_on(struct call_stack *stack, const struct step *step)
{
	frames_top(stack)->instructions += step->stretch.instructions;
	frames_top(stack)->branches += step->stretch.branches;
	stack->transfer.from = step->block;
	pass_time(stack, step->time);
}

/* Gaps with no instruction between them are one. */
static void lose_way(struct call_stack *stack, const struct step *gap)
{
	struct call_builder *builder = stack->builder;

	drop_transfer(stack);
	stack->expected = 0;
	stack->doubtful_depth = stack->frames.count;
	if (stack->is_in_gap)
		return;
	stack->is_in_gap = true;
	builder->totals.gaps++;
	step_describe(gap, &builder->words);
	if (gap->value)
		describe_place(stack, gap->value);
	frames_mark(stack, MARK_GAP);
}

static void pause_at(struct call_stack *stack, uint64_t address)
{
	const struct code_function *function = frames_top(stack)->function;
	const struct block *from = stack->transfer.from;

	arrive_early(stack, address);
	stack->expected = stack->transfer.kind == TRANSFER_UNKNOWN ? 0 : address;
	if (function && function->role == FUNCTION_FORK && from && instruction_is_far(&from->last))
		frames_note_fork(stack);
}

static void leave_traced_code(struct call_stack *stack)
{
	if (stack->transfer.kind == TRANSFER_RETURN)
		frames_return(stack);
	drop_transfer(stack);
}

/* Hardware repeats the frequency at every PSB. */
static void tell_note(struct call_stack *stack, const struct step *note)
{
	if (note->detail == NOTE_FREQUENCY && note->value == stack->frequency)
		return;
	if (note->detail == NOTE_FREQUENCY)
		stack->frequency = note->value;
	step_describe(note, &stack->builder->words);
	frames_mark(stack, MARK_TEXT);
}

static void take_other(struct call_stack *stack, const struct step *step)
{
	pass_time(stack, step->time);
	observe(stack, step);
	switch ((enum step_kind)step->kind) {
	case STEP_START:
		if (!stack->has_run && stack->frames.count == 1)
			frames_inherit(stack, step->value);
		resume(stack, step->value);
		break;
	case STEP_PAUSE:
		pause_at(stack, step->value);
		break;
	case STEP_LEAVE:
		if (frames_top(stack)->kind == FRAME_INTERLUDE)
			hooks_end_interlude(stack);
		if (step->value)
			patches_rejoin(stack, step->value);
		leave_traced_code(stack);
		break;
	case STEP_STOP:
		drop_transfer(stack);
		frames_cut(stack, 1, EVENT_UNWOUND);
		break;
	case STEP_INTERRUPT:
		frames_interrupt(stack, FRAME_KERNEL, step->other);
		break;
	case STEP_ABORT:
		drop_transfer(stack);
		break;
	case STEP_GAP:
		lose_way(stack, step);
		break;
	case STEP_NOTE:
		tell_note(stack, step);
		break;
	default:
		break;
	}
}

void call_builder_take(struct call_builder *builder, const struct step_batch *batch)
{
	const struct call_listener *listener = &builder->listener;
	const struct step *end = batch->steps + batch->count;

	builder->buffer = batch->buffer;
	if (batch->thread == NO_ID) {
		for (const struct step *step = batch->steps; step < end; step++) {
			builder->totals.gaps += step->kind == STEP_GAP;
			if (listener->observe)
				listener->observe(
					listener->context,
					&(struct sighting){.step = step, .buffer = batch->buffer});
		}
		return;
	}

	struct call_stack *stack = stack_of(builder, batch->thread);

	if (!stack->now)
		pass_time(stack, batch->steps->time);
	for (const struct step *step = batch->steps; step < end; step++) {
		if (LIKELY(step->kind == STEP_RUN))
			run(stack, step);
		else if (LIKELY(step->kind == STEP_STRETCH))
			run_on(stack, step);
		else
			take_other(stack, step);
	}
	frames_flush(builder);
}

uint64_t call_builder_finish(struct call_builder *builder, uint32_t thread)
{
	struct call_stack *stack = stack_of(builder, thread);

	tell_samples(stack, UINT64_MAX);
	leave_traced_code(stack);
	frames_cut(stack, 1, EVENT_UNFINISHED);
	frames_flush(builder);
	return stack->now;
}

struct pt_totals call_builder_totals(const struct call_builder *builder)
{
	return builder->totals;
}
