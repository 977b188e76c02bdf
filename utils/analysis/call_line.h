/* The lines of a replay, and how they are made from events. */
#pragma once

#include "utils/base/units.h"
#include "utils/reader/reader.h"

#define SHORTEST_LISTED_PAUSE NS_PER_MS

/* True for the marks that only say where time went. A long pause in a call is worth a line. */
static inline bool is_unlisted_mark(const struct event *event)
{
	if (!is_pause(event))
		return is_off_cpu_mark(event);
	return event->self < SHORTEST_LISTED_PAUSE || !event->depth ||
	       (event->flags & EVENT_UNLISTED);
}

enum line_kind {
	LINE_OPEN,  /* name() { */
	LINE_LEAF,  /* name(); */
	LINE_CLOSE, /* } */
	LINE_MARK,  /* a comment */
};

struct call_line {
	enum line_kind kind;
	uint32_t stream;
	const struct event *first; /* the entry; for LINE_CLOSE the exit, for LINE_MARK the mark */
	const struct event *exit;  /* NULL for LINE_OPEN and LINE_MARK */
	uint64_t repeats;          /* calls that it stands for: 1 unless it was folded */
};

/* The line and its events last until the function returns. */
typedef void line_fn(void *context, const struct call_line *line);

/* Makes the lines of some of the first events, and returns their number. */
typedef size_t line_run_fn(void *context, const struct batch *events);

/* Joins an entry with an exit that follows it at once. Set the first members; zero the rest. */
struct line_maker {
	line_fn *take;
	void *context;
	bool no_merge;
	line_run_fn *take_run;     /* a faster way than `take`; may be NULL */
	const struct trace *trace; /* needed with `no_merge` */

	bool is_holding; /* the last batch ended with this entry */
	uint32_t held_stream;
	struct event held;
	struct text held_payload;
};

void line_maker_deinit(struct line_maker *maker);
void line_maker_add(struct line_maker *maker, const struct batch *batch);
/* Gives up waiting for what follows the last entry. */
void line_maker_flush(struct line_maker *maker);

/*
 * False for the lines that only keep the nesting whole: a forked child's inherited entries, and the
 * ends of calls that did not end in what was read.
 */
bool call_line_is_shown(const struct call_line *line);
