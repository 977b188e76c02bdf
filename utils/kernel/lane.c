#include "utils/kernel/lane.h"

#include <string.h>

void lane_deinit(struct lane *lane)
{
	lane_spend(lane, lane->events.count - lane->first);
	vector_deinit(&lane->events);
	vector_deinit(&lane->excuses);
}

void lane_add(struct lane *lane, const struct kernel_event *event)
{
	if (lane->events.count && event->time < vector_last(&lane->events)->time)
		lane->needs_sorting = true;
	vector_push(&lane->events, *event);
	vector_last(&lane->events)->order = lane->next_order++;
}

static int compare_events(const void *left, const void *right)
{
	const struct kernel_event *a = left;
	const struct kernel_event *b = right;

	return COMPARE(a->time, b->time) ?: (int32_t)(a->order - b->order);
}

struct kernel_event *lane_events(struct lane *lane, size_t *count)
{
	*count = lane->events.count - lane->first;
	if (!*count)
		return NULL;

	struct kernel_event *events = lane->events.items + lane->first;

	if (lane->needs_sorting)
		qsort(events, *count, sizeof(*events), compare_events);
	lane->needs_sorting = false;
	return events;
}

void lane_spend(struct lane *lane, size_t count)
{
	struct kernel_event *events = lane->events.items;

	while (count--)
		free(events[lane->first++].text);
	if (2 * lane->first <= lane->events.count)
		return;
	lane->events.count -= lane->first;
	memmove(events, events + lane->first, lane->events.count * sizeof(*events));
	lane->first = 0;
}

static size_t count_before(struct lane *lane, uint64_t time)
{
	size_t count;
	const struct kernel_event *events = lane_events(lane, &count);
	size_t before = 0;

	while (before < count && events[before].time < time)
		before++;
	return before;
}

void lane_spend_before(struct lane *lane, uint64_t time)
{
	lane_spend(lane, count_before(lane, time));
}

void lane_move_since(struct lane *lane, uint64_t time, struct lane *successor)
{
	size_t end = lane->first + count_before(lane, time);

	for (size_t i = end; i < lane->events.count; i++)
		lane_add(successor, &lane->events.items[i]);
	lane->events.count = end;
	vector_for_each(excuse, &lane->excuses) {
		if (excuse->to >= time)
			vector_push(&successor->excuses, *excuse);
	}
	if (lane->rename_time < time)
		return;
	memcpy(successor->name, lane->name, sizeof(lane->name));
	successor->rename_time = lane->rename_time;
	lane->rename_time = 0;
}
