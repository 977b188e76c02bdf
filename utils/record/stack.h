/*
 * The recorder's picture of one call stack. The hooks keep none: each record says where its return
 * address lies, and frames are matched by that.
 */
#pragma once

#include "utils/record/outlet.h"
#include "utils/record/readings.h"
#include "utils/record/sites.h"
#include "utils/symbols/elf_file.h"

/* How far pushed arguments move the stack pointer within one function. */
#define POINTER_PLAY 256

struct task;

struct frame {
	/* These four are in the order of struct resolved_site, so that one move copies them. */
	uint32_t function;
	uint32_t body;
	uint32_t plain_exit;
	uint32_t flags;

	uint64_t slot;
	uint64_t caller; /* as in a WORD_CALLER */
	uint32_t site;
	/* A signal handler may run on another stack. Slots descend from this frame on. */
	uint32_t segment;
};

typedef VECTOR(struct frame) frame_vector;

struct stack {
	frame_vector frames; /* the outermost first */
	struct outlet_stream stream;
	open_readings readings;
	struct task *runner; /* NULL while it is suspended */
	bool needs_resume;
	uint32_t last_runner; /* the thread that suspended it... */
	uint64_t paused;      /* ...and all of that thread's pauses until then */
	uint64_t last_time;
	uint64_t low; /* its bounds; both 0 if they are not known */
	uint64_t high;
	uint64_t anchor; /* a fiber's highest slot */
};

/* The stacks that any thread of one process may run. */
struct address_space {
	uint32_t serial;
	uint32_t task_count;
	VECTOR(struct stack *) fibers; /* sorted by anchor */
	range_vector announced;        /* the stacks that makecontext was given, sorted */
};

/* What goes with an entry or an exit. */
struct moment {
	uint64_t time;
	const uint8_t *payload;
	uint16_t payload_size;
	const struct arrived_readings *readings; /* or NULL */
};

static inline struct frame frame_of_site(const struct resolved_site *resolved, uint32_t site,
					 uint64_t slot, uint64_t caller, uint32_t segment)
{
	return (struct frame){
		.function = resolved->function,
		.body = resolved->body,
		.plain_exit = resolved->plain_exit,
		.flags = resolved->flags,
		.slot = slot,
		.caller = caller,
		.site = site,
		.segment = segment,
	};
}

/* True if only the place that it returns to can tell of its end. */
static inline bool ends_at_return(const struct frame *frame)
{
	return frame->flags & (SITE_LIBRARY | SITE_NO_EXIT | CALL_JUMPED);
}

/* Hooks in different files name one return address differently. */
static inline bool may_be_same_caller(uint64_t a, uint64_t b)
{
	return (a ^ b) & CALLER_FOREIGN ? !((a ^ b) & CALLER_LOW_BITS) : a == b;
}

static inline struct frame *stack_top(const struct stack *stack)
{
	return stack && stack->frames.count ? vector_last(&stack->frames) : NULL;
}

struct stack *stack_create(uint32_t thread, bool is_fiber);
/* Calls that are open stay unfinished. */
void stack_destroy(struct stack *stack, struct outlet *outlet);

void stack_push(struct stack *stack, struct outlet *outlet, const struct frame *frame,
		const struct moment *moment, uint8_t event_flags);
void stack_pop(struct stack *stack, struct outlet *outlet, const struct moment *moment,
	       uint8_t event_flags);
/* True if the call at this depth may have returned without a record. */
bool stack_may_have_returned(const struct stack *stack, const struct outlet *outlet, size_t depth);
/* Ends the calls above this depth, which were left without an exit record. */
void stack_unwind(struct stack *stack, struct outlet *outlet, size_t depth, uint64_t time);

void stack_suspend(struct stack *stack, struct outlet *outlet, uint64_t time);
void stack_resume(struct stack *stack, struct outlet *outlet, uint32_t thread, uint64_t time);
void stack_mark(struct stack *stack, struct outlet *outlet, enum mark_type type, uint64_t duration,
		uint64_t time);

/* The index of the first fiber whose anchor is not below this address. */
size_t space_fiber_index(const struct address_space *space, uint64_t address);
void space_add_fiber(struct address_space *space, struct stack *fiber);
void space_remove_fiber(struct address_space *space, const struct stack *fiber);

/* It replaces those that it overlaps. */
void space_announce_stack(struct address_space *space, struct address_range bounds);
/* All zeros if the slot is on no stack that has been announced. */
struct address_range space_announced_stack(const struct address_space *space, uint64_t slot);
