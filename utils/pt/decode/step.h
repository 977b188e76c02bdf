/* What the decoder finds: the history of a thread, as a list of steps. */
#pragma once

#include "utils/pt/decode/block.h"

enum step_kind {
	STEP_RUN,     /* the first `count` instructions of `block` ran; `value` came next, or 0 */
	STEP_STRETCH, /* stands for more runs in the same function, of which `block` is the last */
	STEP_START,   /* tracing goes on at the address `value` */
	STEP_PAUSE, /* the kernel took over; `value` should come next, and `detail` is a pause_cause
		     */
	STEP_LEAVE, /* the last branch left the code that is traced, for `value` or 0 */
	STEP_STOP,  /* and no open call will be seen again */
	STEP_INTERRUPT, /* traced kernel code starts at `value`; `other` should come after it */
	STEP_ABORT,     /* a transaction was undone: the thread goes on at `value`, not `other` */
	STEP_GAP,       /* `detail` is a gap_reason, and `value` the address if there is one */
	STEP_NOTE,      /* `detail` is a note_type, which tells what `value` and `other` are */
	STEP_PACKETS,   /* `other` bytes were read from position `value` of the buffer */
};

enum pause_cause {
	PAUSE_SYSTEM_CALL,
	PAUSE_INTERRUPT,
};

enum gap_reason {
	GAP_OVERFLOW,
	GAP_LOST_DATA,
	GAP_UNKNOWN_CODE,
	GAP_MISMATCH,
	GAP_BAD_PACKET,
	GAP_REASONS,
};

enum note_type {
	NOTE_FREQUENCY,   /* the core's ratio to the bus clock */
	NOTE_TRANSACTION, /* an enum transaction_change */
	NOTE_PTWRITE,     /* the operand */
	NOTE_MWAIT,       /* its hints and extensions */
	NOTE_EXECUTION_STOP,
	NOTE_POWER_ENTRY, /* the C-state and its sub-state, each less one */
	NOTE_POWER_EXIT,  /* the last and the deepest C-state, each less one */
};

enum transaction_change {
	TRANSACTION_BEGIN,
	TRANSACTION_COMMIT,
	TRANSACTION_ABORT,
};

struct step {
	union {
		const struct block *block;
		uint64_t other;
	};
	union {
		uint64_t value;
		struct {
			uint32_t instructions;
			uint32_t branches;
		} stretch;
	};
	uint64_t time;   /* at its end; between timing packets, shared out by instructions */
	uint32_t thread; /* in the recording; NO_ID if it is unknown, but never for a run */
	uint8_t kind;
	uint8_t count;
	uint8_t detail;
};

typedef VECTOR(struct step) step_vector;

/* The branch that ended a run, or NULL. */
static inline const struct instruction *step_branch(const struct step *run)
{
	const struct block *block = run->block;

	return run->count == block->count && block->last.kind != BRANCH_NONE ? &block->last : NULL;
}

/* Appends what a gap or a note says. */
void step_describe(const struct step *step, struct text *out);
