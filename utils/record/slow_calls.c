#include "utils/record/slow_calls.h"

void find_slow_calls(const struct filter *filter, entry_times *open, const struct event *events,
		     size_t count, struct slow_call *found)
{
	uint64_t shortest = filter_shortest_snapshot_time(filter);

	for (const struct event *event = events; event < events + count; event++) {
		if (event->kind == EVENT_ENTRY)
			vector_push(open, event->time);
		if (UNLIKELY(is_pause(event)))
			vector_for_each(start, open)
				*start += pause_after(event, *start);
		if (event->kind != EVENT_EXIT || !open->count)
			continue;

		uint64_t duration = event->time - open->items[--open->count];

		if (UNLIKELY(duration > shortest) && duration > found->duration &&
		    duration > filter_snapshot_time(filter, event->function))
			*found = (struct slow_call){event->function, duration};
	}
}
