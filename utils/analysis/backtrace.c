#include "utils/analysis/backtrace.h"

size_t stream_chunk_before(const struct trace *trace, uint32_t stream, uint64_t time)
{
	const struct chunk_list *chunks = &trace->streams.items[stream].chunks;

	return FIRST_WHERE(i, 1, chunks->count, chunk_list_at(chunks, i).start_time >= time) - 1;
}

void backtrace_deinit(struct backtrace *backtrace)
{
	cursor_destroy(TAKE(backtrace->cursor));
	vector_deinit(&backtrace->functions);
}

static bool advance_to(struct backtrace *backtrace, const struct event *entry)
{
	struct batch *rest = &backtrace->rest;

	for (;;) {
		while (!rest->count)
			if (!cursor_next(backtrace->cursor, rest))
				return false;
		const struct event *event = rest->events++;

		rest->count--;
		if (event->time > entry->time)
			return false;
		if (event->kind != EVENT_ENTRY)
			continue;
		backtrace->functions.count = MIN(backtrace->functions.count, event->depth);
		vector_push(&backtrace->functions, event->function);
		if (event->time == entry->time && event->function == entry->function)
			return true;
	}
}

bool backtrace_find(struct backtrace *backtrace, uint32_t stream, const struct event *entry)
{
	size_t chunk = stream_chunk_before(backtrace->unfiltered.trace, stream, entry->time);
	bool is_near =
		backtrace->cursor && backtrace->rest.stream == stream && backtrace->chunk == chunk;

	if (is_near && advance_to(backtrace, entry))
		return true;
	cursor_destroy(TAKE(backtrace->cursor));
	backtrace->cursor = cursor_create(&backtrace->unfiltered, stream, chunk);
	backtrace->chunk = chunk;
	backtrace->rest = (struct batch){.stream = stream};
	if (advance_to(backtrace, entry))
		return true;
	cursor_destroy(TAKE(backtrace->cursor));
	return false;
}
