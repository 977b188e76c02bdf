/* Unpacks chunks on another core while the one before is being decoded. */
#pragma once

#include "utils/base/thread.h"
#include "utils/trace/chunk.h"

/* For use by one thread. */
struct read_ahead;

struct read_ahead *read_ahead_create(const struct trace *trace);
/* Every order must have been taken or cancelled. */
void read_ahead_destroy(struct read_ahead *ahead);

/* A chunk that is wanted soon. */
struct order;

/* NULL if the chunk is too small to be worth it, or if too many wait already. */
struct order *read_ahead_order(struct read_ahead *ahead, const struct trace_chunk *chunk);
/* Ends the order. False if the chunk was not loaded, which leaves that to the caller. */
bool read_ahead_take(struct read_ahead *ahead, struct order *order, struct chunk_data *data);
void read_ahead_cancel(struct read_ahead *ahead, struct order *order);
