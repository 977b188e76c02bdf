/* Sums over a trace on every core: each reads a part, and the parts are then added up in order. */
#pragma once

#include "utils/reader/reader.h"

/* The limit for sums that are large, since each part builds most of them again. */
#define FEW_PARTS 4

struct summation {
	/* Empty sums of the same kind as `whole`. */
	void *(*create_part)(const void *whole);
	batch_fn *take;
	/* Adds the part to the whole and destroys it. */
	void (*absorb_part)(void *whole, void *part);
	size_t max_parts;
	shortcut_fn *shortcut; /* may be NULL */
};

/* `whole` takes the first part itself. The reader's `estimates` become those of this sum. */
MUST_CHECK struct error *summation_run(const struct summation *summation,
				       const struct reader *reader, void *whole);

/*
 * A call that is open where two parts meet comes in pieces. Sums do not mind, but figures about
 * single calls must put such exits aside until all parts are read.
 */
struct call_piece {
	struct event exit; /* its payload is gone, unless the owner keeps a copy */
	uint32_t stream;
	uint32_t owner; /* whatever the call counts for */
	uint64_t start; /* of its first piece, for those who need it */
};

typedef VECTOR(struct call_piece) call_pieces;

static inline bool may_be_piece(const struct event *exit)
{
	return exit->flags & (EVENT_EARLIER | EVENT_LATER);
}

/* Turns the pieces of all parts, in order, into whole calls. Inherited frames are dropped. */
void call_pieces_join(call_pieces *pieces);
