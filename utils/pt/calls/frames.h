/* One thread's open calls. PT tells nothing of the stack pointer, so addresses alone must do. */
#pragma once

#include "utils/pt/calls/builder.h"

/* How the thread is getting to its next block. */
enum transfer_kind {
	TRANSFER_UNKNOWN,
	TRANSFER_JUMP, /* or no branch at all */
	TRANSFER_STUB, /* a jump through the PLT */
	TRANSFER_CALL,
	TRANSFER_RETURN,
	TRANSFER_SIGNAL,
	TRANSFER_KERNEL,
};

struct transfer {
	const struct block *from;
	uint8_t kind;       /* enum transfer_kind */
	bool is_hooked;     /* libmcount has recorded it as a library call... */
	bool is_by_pointer; /* ...provided that it leads into another file */
	bool is_diverted;   /* the thread is in libmcount's patches: see patches.c */
	uint8_t launch;     /* the enum patch_role of a jump to a hook, or 0 */
	uint32_t stub_blocks;
	uint64_t next; /* while it is diverted, the program's next instruction, or 0 */
	const struct block *pending; /* has begun, and runs once its target is known */
	uint64_t stub_instructions;
	uint64_t stub_branches;
};

enum frame_kind {
	FRAME_PLAIN,
	FRAME_RESOLVER,  /* binds a symbol, and then jumps to it */
	FRAME_HOOK,      /* the outermost frame in ftr's own code */
	FRAME_INTERLUDE, /* a hook that the program has not called, and that holds up a transfer */
	FRAME_RESTORER,  /* what a signal handler returns to */
	/* These have no function. They lie between what was interrupted and what interrupts it. */
	FRAME_SIGNAL,
	FRAME_KERNEL,
};

struct frame {
	const struct code_function *function;
	uint64_t return_address; /* or 0; without a function, where the thread will go on */
	uint64_t instructions;
	uint64_t branches;
	uint64_t setjmp_site;    /* where its latest setjmp returns */
	struct transfer arrival; /* for all but plain frames, it goes on when they end */
	uint32_t id;             /* the listener's for the function, if it is shown */
	uint8_t kind;            /* enum frame_kind */
	bool is_tail;            /* it returns for the frame below it too */
	bool is_inner;           /* its own function called into its middle */
	bool is_hidden;
	bool was_jumped_to; /* since that setjmp */
};

typedef VECTOR(struct frame) frame_vector;

struct call_stack {
	struct call_builder *builder;
	uint32_t thread;
	frame_vector frames;   /* above one without a function; empty until the thread starts */
	size_t doubtful_depth; /* the frames below it may have ended in a gap */
	struct transfer transfer;
	uint64_t now;
	uint64_t expected;  /* where the kernel should return to, or 0 */
	uint64_t frequency; /* the last that was told */
	bool is_in_gap;
	bool has_run;
	size_t samples_told;
	uint64_t next_sample; /* none is due before this time */
};

/* The calls that were open when a thread made a process. */
struct fork_point {
	uint64_t time;
	uint64_t address;
	frame_vector frames;
};

typedef VECTOR(struct fork_point) fork_points;

/* What the listener has yet to take. One by one, handing events on costs more than making them. */
struct event_queue {
	size_t count;
	struct event events[CALL_EVENTS_AT_ONCE];
	struct weights weights[CALL_EVENTS_AT_ONCE]; /* the payloads of the exits */
};

struct call_builder {
	const struct recording *recording;
	struct block_store *blocks;
	struct call_listener listener;
	struct call_stack *stacks; /* by thread */
	fork_points *forks;        /* the same */
	VECTOR(uint32_t) ids;      /* by function number: the listener's id plus one, or 0 */
	const struct packet_buffer *buffer; /* of the batch */
	struct map setjmp_sites;
	struct pt_totals totals;
	struct text words;
	struct event_queue queue;
};

static inline struct frame *frames_top(const struct call_stack *stack)
{
	return vector_last(&stack->frames);
}

/* Room above the innermost frame, to fill before frames_push. It may move the others. */
static inline struct frame *frames_next(struct call_stack *stack)
{
	vector_reserve(&stack->frames, stack->frames.count + 1);
	return frames_top(stack) + 1;
}

/* frames.c */
/* Hands the listener its events. That is due before it is told anything else. */
void frames_flush(struct call_builder *builder);
void frames_push(struct call_stack *stack, uint8_t event_flags);
void frames_pop(struct call_stack *stack, uint8_t event_flags);
/* Ends the innermost call, and those that it returns for. */
void frames_return(struct call_stack *stack);
/* Ends the frames above `depth` of them, which did not return. */
void frames_cut(struct call_stack *stack, size_t depth, uint8_t event_flags);
/* Its text is the builder's `words`. */
void frames_mark(struct call_stack *stack, enum mark_type type);

/* arrival.c: makes the innermost frame that of a block, as the stack's transfer says. */
void frames_arrive(struct call_stack *stack, const struct block *block);

/* hooks.c: libmcount's own code, which is hidden. */
/* Hides the frame that is about to be pushed, if it is a hook's or is called by one. */
void hooks_enter(struct call_stack *stack, struct frame *frame);
/* The frame of a hook has just been popped. */
void hooks_leave(const struct call_stack *stack, const struct frame *hook);
/* The block is an interlude's first. */
void hooks_begin_interlude(struct call_stack *stack, const struct block *block);
/* It is the innermost frame. The transfer that it held up goes on. */
void hooks_end_interlude(struct call_stack *stack);

/* patches.c: the code that libmcount has written, which stands for the program's own. */
/* Comes before each run that may be in it or just after it. True if that has dealt with the run. */
bool patches_take(struct call_stack *stack, const struct step *step);
/* The thread has come to code that is not patched. */
void patches_rejoin(struct call_stack *stack, uint64_t address);

/* builder.c */
/* Makes the block's frame the innermost before any of it has run. */
void frames_reach(struct call_stack *stack, const struct block *block);
void frames_run(struct call_stack *stack, const struct step *step);
/* `address` is where the thread will go on. */
void frames_interrupt(struct call_stack *stack, enum frame_kind kind, uint64_t address);

/* landing.c: the depth of the frame that goes on at a block which no call returned to, or 0. */
size_t frames_find_landing(const struct call_stack *stack, const struct block *block);
/* Code without symbols or unwind tables counts for whatever call led into it. */
bool frame_holds(const struct frame *frame, const struct block *block);

/* forks.c */
void frames_note_fork(struct call_stack *stack);
/* Opens the calls that the thread's creator was in, if they lead to this address. */
void frames_inherit(struct call_stack *stack, uint64_t address);
