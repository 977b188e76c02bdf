/*
 * The one reader: gives the events of a trace, through the one filter, in batches.
 *
 * Damage is no error here. It becomes a MARK_GAP in the stream and a loss in the trace.
 */
#pragma once

#include "utils/filter/filter.h"
#include "utils/trace/trace.h"

/* Told the fraction that is done, once a chunk. Returning false cancels the work. */
typedef bool progress_fn(void *context, double done);

/*
 * A faster way to sums: calls plain_run (utils/trace/plain_run.h) on the decoder and returns its
 * result. The events that it takes are left out of the batches, which still come in their turn.
 * reader_in_parts uses it wherever it need not filter or compensate, and may cut parts to suit.
 */
struct decoder;
typedef size_t shortcut_fn(void *context, uint32_t stream, struct decoder *decoder, size_t most);

/* What tracing adds to each call, in the units of compensation.c. */
struct hook_costs {
	uint64_t inside;   /* to its own self time */
	uint64_t outside;  /* to its caller's */
	uint64_t rounding; /* the clock's step */
};

struct reader {
	struct trace *trace;
	struct filter *filter; /* NULL lets everything through */
	progress_fn *progress; /* may be NULL */
	void *progress_context;
	shortcut_fn *shortcut;       /* may be NULL */
	struct estimates *estimates; /* may be NULL; filled by utils/analysis/summation.h */
	bool compensates;            /* see reader_compensate */
	struct hook_costs costs;
	struct switch_scan *switches; /* private; may be NULL */
};

/*
 * Binds the rules, which may be NULL, to the trace. The reader borrows both. A trace that has only
 * counts is refused.
 */
MUST_CHECK struct error *reader_init(struct reader *reader, struct trace *trace,
				     const struct filter_rules *rules);
void reader_deinit(struct reader *reader);

/* From now on the `duration` and `self` of exits leave out the hooks' calibrated cost too. */
MUST_CHECK struct error *reader_compensate(struct reader *reader);

/* Consecutive events of one stream. They and their payloads last until the next batch. */
struct batch {
	uint32_t stream;
	const struct event *events;
	size_t count;
};

/* Returning false ends the reading early, without an error. */
typedef bool batch_fn(void *context, const struct batch *batch);

/* Each stream from start to end, one after another. The fastest way, for sums. */
MUST_CHECK struct error *reader_by_stream(const struct reader *reader, batch_fn *take,
					  void *context);

/*
 * Sums on every core. Cuts what reader_by_stream would give into `count` consecutive parts, and
 * reads each on a thread of its own, with its own context. The caller then adds up the results.
 *
 * A call that is open at a cut is split there. Its first piece ends with EVENT_LATER, and the next
 * begins with EVENT_EARLIER and EVENT_INHERITED. So counts, total times and self times add up
 * exactly, but the times of single calls, such as the longest, need reader_by_stream.
 */
MUST_CHECK struct error *reader_in_parts(const struct reader *reader, batch_fn *take,
					 void *const *contexts, size_t count);
/* The number of parts that suits this trace and this machine. */
size_t reader_part_count(const struct reader *reader);
#define READER_MAX_PARTS 16

/* Reads every chunk, since damage inside one is found in no other way. */
MUST_CHECK struct error *reader_find_damage(const struct reader *reader);

/* All streams merged in time order. */
MUST_CHECK struct error *reader_by_time(const struct reader *reader, batch_fn *take, void *context);

/*
 * Like reader_by_time, but waits for more until the recorder ends. Whenever it has caught up it
 * gives a batch of no events, after which the trace may have more functions, threads and streams.
 */
MUST_CHECK struct error *reader_follow(const struct reader *reader, batch_fn *take, void *context);

/*
 * One stream, from one of its chunks on. The calls open there come first, as EVENT_EARLIER entries
 * with their true times and no arguments. The `self` of their exits is not known, and their
 * `duration` includes the pauses before the chunk.
 */
struct cursor;

struct cursor *cursor_create(const struct reader *reader, uint32_t stream, size_t first_chunk);
void cursor_destroy(struct cursor *cursor);
/* False at the end of the stream. */
bool cursor_next(struct cursor *cursor, struct batch *batch);
