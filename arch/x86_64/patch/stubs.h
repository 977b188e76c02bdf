/*
 * Builds the code that a patched file jumps to, and the edits that lead there. It is built as if it
 * lay at the file's address 0, and the runtime moves it.
 */
#pragma once

#include "arch/x86_64/patch/instruction.h"
#include "libmcount/patch_plan.h"
#include "libmcount/shared.h"
#include "utils/base/text.h"
#include "utils/base/vector.h"

/* What may make a stub skip its hook. */
enum hook_guard {
	GUARD_SLEEP = 1 << 0, /* no call that -F selects is open */
	GUARD_CULL = 1 << 1,  /* --cull has stopped tracing the site */
};

struct hook {
	uint32_t site; /* or what the hook takes in its place */
	uint8_t kind;
	uint8_t guards;
};

enum stub_mark_kind {
	STUB_COPY,      /* the file's instruction at `value` begins to run */
	STUB_HOOK_CALL, /* the same, and the compiler made it to call a hook */
	STUB_IMPORT,    /* a library call is about to be recorded */
	STUB_LAUNCH,    /* the jump to the hook of kind `value` */
};

/* What an instruction of the stubs means to one who follows them all. The runtime gets none. */
struct stub_mark {
	uint32_t offset;
	uint32_t value;
	enum stub_mark_kind kind;
};

/* All zeros is an empty set. */
struct stubs {
	struct text code;
	VECTOR(struct origin) origins;
	VECTOR(struct planned_fixup) fixups;
	VECTOR(struct planned_edit) edits;
	VECTOR(struct stub_mark) marks;

	/* What the next bytes stand for: an address in the file, or 0 for STEP_CALLED. */
	uint64_t origin;
	uint8_t pushed; /* the other bits of their step */
};

void stubs_init(struct stubs *stubs);
void stubs_deinit(struct stubs *stubs);
/* Pads the code to a whole number of origins. */
void stubs_finish(struct stubs *stubs);

/* Each of these returns the offset of a new stub. */
/* Runs the hook, which returns in its place. */
uint32_t stubs_add_launcher(struct stubs *stubs, struct hook hook, unsigned int slot_distance);
/* Runs the hook if there is one, and goes on through a GOT entry, by way of any wrapper. */
uint32_t stubs_add_import(struct stubs *stubs, struct hook hook, uint64_t got_address,
			  uint32_t stub_number, struct hook wrapper);
/* A jump whose target stubs_aim sets later. */
uint32_t stubs_add_jump(struct stubs *stubs, uint64_t target);
void stubs_aim(struct stubs *stubs, uint32_t jump, uint32_t target);

/* Leads a call or a jump, which must have a long reach or go through the GOT, to a stub. */
void stubs_redirect(struct stubs *stubs, const struct instruction *transfer, uint32_t stub);

/* The rest is for rewrite.c. */

static inline uint32_t stubs_here(const struct stubs *stubs)
{
	return stubs->code.length;
}

/* For the next instruction. */
static inline void stubs_mark(struct stubs *stubs, enum stub_mark_kind kind, uint32_t value)
{
	*vector_add(&stubs->marks) = (struct stub_mark){stubs_here(stubs), value, kind};
}

#define STEP_WORDS(count) ((count) << STEP_WORDS_SHIFT)

/* The next bytes run as if just before this instruction. It may put no-ops first. */
void stubs_stand_for(struct stubs *stubs, uint64_t address);
/* The next bytes run with a return address on top of the stack. */
void stubs_stand_for_callee(struct stubs *stubs);

/* For bytes that the last origin has room for, and for any others. */
static ALWAYS_INLINE void stubs_put_within(struct stubs *stubs, const void *bytes, size_t size)
{
	struct origin *origin = vector_last(&stubs->origins);

	origin->base = origin->base ?: stubs->origin;

	uint8_t offset =
		stubs->origin ? MIN(stubs->origin - origin->base, STEP_CALLED - 1) : STEP_CALLED;

	memset(origin->steps + stubs_here(stubs) % ORIGIN_SPAN, offset | stubs->pushed, size);
	text_append(&stubs->code, bytes, size);
}

void stubs_put_across(struct stubs *stubs, const char *bytes, size_t size);

static ALWAYS_INLINE void stubs_put(struct stubs *stubs, const void *bytes, size_t size)
{
	if (LIKELY(size <= -stubs_here(stubs) % ORIGIN_SPAN))
		stubs_put_within(stubs, bytes, size);
	else
		stubs_put_across(stubs, bytes, size);
}

#define STUBS_PUT(stubs, literal) stubs_put(stubs, literal, sizeof(literal) - 1)
/* The distance to an address in the file, from `trailing` bytes after it. */
void stubs_put_file_distance(struct stubs *stubs, uint64_t address, int trailing);
void stubs_put_distance(struct stubs *stubs, uint32_t offset);
/* Makes the distance that ends at one offset lead to another. */
void stubs_set_distance(struct stubs *stubs, uint32_t end, uint32_t offset);
/* The body of stubs_add_launcher. */
void stubs_put_launcher(struct stubs *stubs, struct hook hook, unsigned int slot_distance);
void stubs_edit(struct stubs *stubs, uint64_t address, const uint8_t *original, const void *bytes,
		size_t size, uint32_t stub);
