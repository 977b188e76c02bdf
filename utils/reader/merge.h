/* Merges all streams in time order. At equal times, the stream that is being read goes on first. */
#pragma once

#include "utils/reader/pass.h"

struct merge;

/* The pass must outlive it. */
struct merge *merge_create(struct pass *pass);
void merge_destroy(struct merge *merge);

/* Gives all that the trace holds so far. It may be called again when the trace has grown. */
void merge_run(struct merge *merge, batch_fn *take, void *context);
