/*
 * When each call ran, in bounded memory.
 *
 * Each depth of each stream is a row of spans. Neighbours in a row that fit within `resolution` ns
 * share a span, and the resolution grows whenever there are too many spans. So a short trace is
 * kept call by call, and in a long one only what is too small to see is merged.
 */
#pragma once

#include "utils/reader/reader.h"

#define TIMELINE_MAX_DEPTH 1000
#define TIMELINE_MAX_TRACKS 2000

enum pause_kind {
	PAUSE_SUSPENDED,
	PAUSE_WAIT,
	PAUSE_GAP,
};

struct span {
	uint64_t start;
	uint64_t end;
	uint64_t count;   /* of the calls in it: 1 makes it exact */
	uint64_t covered; /* the sum of their durations, which leave out ftr's pauses */
	uint64_t longest; /* the greatest of them */
	uint32_t label;   /* the name_id of that call, or a pause_kind */
};

typedef VECTOR(struct span) span_row;

struct track {
	uint32_t stream;
	VECTOR(span_row) rows; /* by depth */
	span_row pauses;
};

struct timeline {
	const struct trace *trace;
	VECTOR(struct track) tracks;
	uint64_t resolution; /* 0 while nothing is merged */
	uint64_t deep_calls; /* left out for being below TIMELINE_MAX_DEPTH */
	size_t omitted_streams;
	size_t span_limit;
	size_t span_count;
	size_t row_count;
	uint32_t stream;                     /* of the last batch */
	uint64_t starts[TIMELINE_MAX_DEPTH]; /* of that stream's open calls */
	uint64_t suspend_time;               /* of that stream, or UINT64_MAX while it runs */
};

/* `span_limit` should be well above TIMELINE_MAX_DEPTH plus TIMELINE_MAX_TRACKS. */
void timeline_init(struct timeline *timeline, const struct trace *trace, size_t span_limit);
void timeline_deinit(struct timeline *timeline);

/* Each stream must come whole before the next, as from reader_by_stream. */
void timeline_add(struct timeline *timeline, const struct batch *batch);
