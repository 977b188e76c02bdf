#include "utils/reader/cursor.h"

#include "utils/reader/compensation.h"
#include "utils/reader/switches.h"
#include "utils/reader/walk.h"

struct cursor {
	struct walk walk;
	struct stream_filter *filter;    /* may be NULL */
	struct compensator *compensator; /* may be NULL */
	struct pass *own_pass;           /* may be NULL */
};

struct cursor *cursor_open(struct pass *pass, const struct span *span)
{
	struct cursor *cursor = xcalloc(1, sizeof(*cursor));

	walk_init(&cursor->walk, pass, span);
	if (pass->filter && !span->is_unfiltered)
		cursor->filter = stream_filter_create(pass->filter);
	if (pass->compensates)
		cursor->compensator =
			compensator_create(pass->trace, &pass->costs,
					   pass->filter ? filter_range_start(pass->filter) : 0);
	return cursor;
}

struct cursor *cursor_create(const struct reader *reader, uint32_t stream, size_t first_chunk)
{
	const struct span span = {.stream = stream, .first = first_chunk, .end = TO_THE_END};
	struct pass *pass = xcalloc(1, sizeof(*pass));
	struct reader unwatched = *reader;

	unwatched.progress = NULL;
	error_destroy(switches_catch_up(&unwatched));
	pass_init(pass, &unwatched, NULL);

	struct cursor *cursor = cursor_open(pass, &span);
	cursor->own_pass = pass;
	return cursor;
}

void cursor_destroy(struct cursor *cursor)
{
	if (!cursor)
		return;
	walk_deinit(&cursor->walk);
	stream_filter_destroy(cursor->filter);
	compensator_destroy(cursor->compensator);
	if (cursor->own_pass)
		pass_deinit(cursor->own_pass);
	free(cursor->own_pass);
	free(cursor);
}

bool cursor_has_ended(const struct cursor *cursor)
{
	return cursor->walk.has_ended;
}

static void filter_batch(struct cursor *cursor, struct batch *batch)
{
	struct walk *walk = &cursor->walk;

	/* The first event beyond the window makes the filter end the open calls. */
	walk->has_ended |= vector_last(&walk->events)->time > walk->pass->to;
	batch->count =
		stream_filter_run(cursor->filter, batch->events, batch->count, &batch->events);
}

bool cursor_next(struct cursor *cursor, struct batch *batch)
{
	struct walk *walk = &cursor->walk;

	while (walk_next(walk)) {
		*batch = (struct batch){walk->span.stream, walk->events.items, walk->events.count};
		if (cursor->compensator)
			compensator_measure(cursor->compensator, walk->events.items, batch->count);
		if (cursor->filter)
			filter_batch(cursor, batch);
		if (cursor->compensator)
			compensator_apply(cursor->compensator, batch);
		if (batch->count)
			return true;
	}
	return false;
}
