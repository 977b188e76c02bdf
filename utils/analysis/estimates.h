/* Counts the calls whose ends were estimated, so that a view can say which of its sums are. */
#pragma once

#include "utils/reader/reader.h"

/* All zeros is empty. */
struct estimates {
	VECTOR(uint64_t) calls; /* by name_id, up to the last that has any */
};

void estimates_deinit(struct estimates *estimates);

/* It passes over the calls that ended in a gap, which is warned of as a loss. */
void estimates_add(struct estimates *estimates, const struct trace *trace,
		   const struct batch *batch);
/* Leaves `part` empty. */
void estimates_absorb(struct estimates *estimates, struct estimates *part);

/* Appends a sentence, for the caller to free, if there were any. */
void estimates_describe(const struct estimates *estimates, const struct trace *trace,
			string_vector *sentences);
