/* What the cursors of one thread share while it goes through a trace. */
#pragma once

#include <stdatomic.h>

#include "utils/reader/read_ahead.h"
#include "utils/reader/reader.h"

/* How far the work has come. Several threads may share it. */
struct tally {
	uint64_t total_events;
	_Atomic uint64_t done_events;
	atomic_bool is_stopped;   /* by the taker of the batches, or by the user */
	atomic_bool is_cancelled; /* by the user */
};

/* NULL unless the work was cancelled. */
MUST_CHECK struct error *tally_outcome(const struct tally *tally);

struct pass {
	struct trace *trace;
	const struct filter *filter; /* NULL if every event is kept */
	uint64_t from;               /* the times that must be read */
	uint64_t to;
	bool compensates;
	struct hook_costs costs;
	bool wants_all_threads;
	bool is_following; /* streams wait for the recorder at their ends */
	size_t batch_size;
	shortcut_fn *shortcut; /* may be NULL */
	void *shortcut_context;

	struct tally *tally;   /* may be NULL */
	progress_fn *progress; /* may be NULL */
	void *progress_context;

	struct chunk_loader loader;
	struct read_ahead *ahead; /* may be NULL */
	struct chunk_data spare;  /* for chunks that are looked at and not kept */
	size_t held_bytes;        /* by the chunks that are being decoded */
};

void pass_init(struct pass *pass, const struct reader *reader, struct tally *tally);
void pass_deinit(struct pass *pass);

/* The chunks of a stream from `first` up to, and not with, `end`. */
struct span {
	uint32_t stream;
	size_t first;
	size_t end;         /* TO_THE_END takes in those that are still to be recorded */
	bool is_cut;        /* another span ends at `first`: see reader_in_parts */
	bool is_unfiltered; /* all of its events are kept */
};

#define TO_THE_END SIZE_MAX

/* What must be read of a stream. False if the filter can keep nothing of it. */
bool pass_span(const struct pass *pass, uint32_t stream, struct span *span);
/* The chunk after the last one of the span that will be read. */
size_t pass_span_end(const struct pass *pass, const struct span *span);
/* The number of events in the chunks of the span that will be read. */
uint64_t pass_span_events(const struct pass *pass, const struct span *span);

void pass_count_chunk(struct pass *pass, const struct trace_chunk *chunk);

static inline bool pass_is_stopped(const struct pass *pass)
{
	return pass->tally && atomic_load_explicit(&pass->tally->is_stopped, memory_order_relaxed);
}
