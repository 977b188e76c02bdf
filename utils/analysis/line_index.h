/*
 * Gives any line of a stream's replay by its number, without holding the replay.
 *
 * One reading cuts the lines into pages and notes a few figures about each. A page is made again,
 * when it is wanted, from the chunks that hold it. Lines nest: each LINE_OPEN has its LINE_CLOSE,
 * also those that call_line_is_shown would leave out.
 */
#pragma once

#include "utils/analysis/call_line.h"
#include "utils/analysis/slow_lines.h"

#define NO_LINE UINT64_MAX

enum direction {
	BACKWARD = -1,
	FORWARD = 1,
};

struct line_index;

/* Borrows the reader. Every call that ends is offered to `slow`. */
struct line_index *line_index_create(const struct reader *reader, bool no_merge,
				     struct slow_lines *slow);
void line_index_destroy(struct line_index *index);

/* Each stream must come whole before the next, as from reader_by_stream with that reader. */
void line_index_add(struct line_index *index, const struct batch *batch);
void line_index_finish(struct line_index *index);

/* Frees the pages that can be made again. */
void line_index_trim(struct line_index *index);

uint64_t line_index_count(const struct line_index *index, uint32_t stream);
/* The line's events stay valid through the next ten calls of the functions below. */
struct call_line line_index_get(struct line_index *index, uint32_t stream, uint64_t number);

/* The other brace of a call that has two lines; otherwise the line itself. */
uint64_t line_index_partner(struct line_index *index, uint32_t stream, uint64_t number);
/* The line that opens the call around this one, or NO_LINE. */
uint64_t line_index_parent(struct line_index *index, uint32_t stream, uint64_t number);
/* The line that begins the longest call made by the one that opens here, or NO_LINE. */
uint64_t line_index_slowest_child(struct line_index *index, uint32_t stream, uint64_t number);
/* The first line at this time or later, or else the last. The stream must have lines. */
uint64_t line_index_at_time(struct line_index *index, uint32_t stream, uint64_t time);

struct line_search {
	const bool *functions; /* by function: the lines that begin its calls match */
	bool in_marks;
	/* Asked about lines with arguments or a return value, and about marks if `in_marks`. */
	bool (*matches_words)(void *context, const struct call_line *line);
	void *context;
	progress_fn *progress; /* may be NULL */
	void *progress_context;
};

/* The next match, going round at the stream's end. NO_LINE if none is found before a cancel. */
uint64_t line_index_search(struct line_index *index, uint32_t stream, uint64_t number,
			   enum direction direction, const struct line_search *search);
