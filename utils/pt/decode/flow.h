/* Decodes a recording on all cores, and hands its steps to one thread in order. */
#pragma once

#include "utils/pt/decode/walker.h"
#include "utils/reader/reader.h"

/* Consecutive steps of one thread, from one buffer. */
struct step_batch {
	const struct packet_buffer *buffer;
	uint32_t thread;
	const struct step *steps;
	size_t count;
};

/* Returning false ends the decoding early, without an error. */
typedef bool step_batch_fn(void *context, const struct step_batch *batch);

struct flow {
	struct walk_settings walk;
	bool in_time_order;    /* across threads, which takes memory for each that is alive */
	progress_fn *progress; /* may be NULL */
	void *progress_context;
};

/* About when the first step is. */
uint64_t flow_start_time(const struct flow *flow);

/* In a recording without times, each instruction takes 1 ns. */
MUST_CHECK struct error *flow_decode(const struct flow *flow, step_batch_fn *take, void *context);
