/*
 * Which calls of one stream's replay are folded. There may be billions, so it keeps what the user
 * did and not the state of each. All zeros has everything unfolded.
 */
#pragma once

#include "utils/base/map.h"
#include "utils/base/vector.h"

/* The calls that open between two lines, down to a depth. */
struct fold_range {
	uint64_t after;
	uint64_t before;
	uint32_t max_depth;
	bool is_folded;
};

struct folds {
	VECTOR(struct fold_range) ranges; /* a later one wins */
	struct map singles; /* by line: the number of ranges when it was set, doubled, plus its
			       state */
};

void folds_deinit(struct folds *folds);

/* A call is named by the line that opens it. */
bool folds_has(const struct folds *folds, uint64_t line, uint32_t depth);
void folds_set(struct folds *folds, uint64_t line, bool is_folded);
