#include "utils/filter/backlog.h"

#include <string.h>

/* More asides than this between two entries are summed up. */
#define MAX_ASIDES_IN_A_ROW 1024

/* The asides own their payloads. */
static void spend_asides(struct backlog *backlog, size_t first, size_t end)
{
	for (size_t i = first; i < end; i++)
		if (backlog->asides.items[i].payload)
			vector_push(&backlog->spent, (void *)backlog->asides.items[i].payload);
}

void backlog_deinit(struct backlog *backlog)
{
	spend_asides(backlog, 0, backlog->asides.count);
	backlog_begin_batch(backlog);
	for (size_t i = 0; i < backlog->settled; i++)
		free((void *)backlog->entries.items[i].event.payload);
	vector_deinit(&backlog->entries);
	vector_deinit(&backlog->asides);
	vector_deinit(&backlog->spent);
}

struct summary {
	uint64_t suspended_time; /* of the suspensions that have ended */
	const struct event *open_suspend;
	const struct event *last_resume;
	const struct event *last_pause;
	uint64_t paused_running;
	uint64_t paused_suspended;     /* in the suspensions that have ended */
	uint64_t paused_since_suspend; /* in the open one */
	uint64_t off_cpu;
	uint64_t missing;
	bool has_gap;
	bool has_unknown_gap;
};

static void summary_add(struct summary *summary, const struct event *aside)
{
	if (aside->kind == EVENT_SUSPEND) {
		if (!summary->open_suspend)
			summary->open_suspend = aside;
	} else if (aside->kind == EVENT_RESUME) {
		if (summary->open_suspend)
			summary->suspended_time += aside->time - summary->open_suspend->time;
		summary->paused_suspended += summary->paused_since_suspend;
		summary->paused_since_suspend = 0;
		summary->open_suspend = NULL;
		summary->last_resume = aside;
	} else if (is_pause(aside)) {
		summary->last_pause = aside;
		if (summary->open_suspend)
			summary->paused_since_suspend += aside->duration;
		else
			summary->paused_running += aside->duration;
	} else if (aside->function == MARK_OFF_CPU) {
		summary->off_cpu += aside->duration;
	} else if (aside->function == MARK_GAP) {
		summary->has_gap = true;
		summary->has_unknown_gap |= !aside->duration;
		summary->missing += aside->duration;
	}
}

static size_t put_pause(struct event *out, const struct summary *summary, uint64_t duration,
			uint64_t time)
{
	if (!duration)
		return 0;
	*out = *summary->last_pause;
	out->time = time;
	out->duration = duration;
	return 1;
}

/* Puts the pauses and suspensions back to back, so that no other event falls inside a pause. */
static size_t put_stops(struct event *out, const struct summary *summary, uint64_t last_time)
{
	uint64_t end = summary->open_suspend ? summary->open_suspend->time : last_time;
	uint64_t start = end - summary->suspended_time;
	size_t count = put_pause(out, summary, summary->paused_running, start);

	if (summary->last_resume) {
		out[count++] = (struct event){.kind = EVENT_SUSPEND, .time = start};
		count += put_pause(out + count, summary, summary->paused_suspended, end);
		out[count] = *summary->last_resume;
		out[count++].time = end;
	}
	if (summary->open_suspend)
		out[count++] = *summary->open_suspend;
	return count + put_pause(out + count, summary, summary->paused_since_suspend, last_time);
}

/*
 * Replaces the asides from `first` on by one suspension as long as all of theirs, and one mark for
 * each sum. Every call keeps its exact times; only the moments of the asides are lost.
 */
static void sum_up(struct backlog *backlog, size_t first)
{
	const struct event last = *vector_last(&backlog->asides);
	struct event mark = {.kind = EVENT_MARK, .time = last.time, .thread = last.thread};
	struct summary summary = {0};
	struct event sums[8];

	for (size_t i = first; i < backlog->asides.count; i++)
		summary_add(&summary, &backlog->asides.items[i]);

	size_t count = put_stops(sums, &summary, last.time);

	if (summary.off_cpu) {
		mark.function = MARK_OFF_CPU;
		mark.duration = summary.off_cpu;
		sums[count++] = mark;
	}
	if (summary.has_gap) {
		mark.function = MARK_GAP;
		mark.duration = summary.has_unknown_gap ? 0 : summary.missing;
		sums[count++] = mark;
	}
	spend_asides(backlog, first, backlog->asides.count);
	memcpy(backlog->asides.items + first, sums, count * sizeof(*sums));
	backlog->asides.count = first + count;
}

/* Passes the asides on if no entry is in their way, and sums up the latest if they are many. */
static void trim_asides(struct backlog *backlog, struct kept *kept)
{
	if (!backlog->entries.count) {
		backlog_release(backlog, 0, kept);
		return;
	}

	size_t first = vector_last(&backlog->entries)->asides_before;

	/* The call's readings come first and last, and cannot be summed up. */
	while (first < backlog->asides.count && is_reading_mark(&backlog->asides.items[first]))
		first++;
	if (backlog->asides.count - first > MAX_ASIDES_IN_A_ROW &&
	    !is_reading_mark(vector_last(&backlog->asides)))
		sum_up(backlog, first);
}

void backlog_drop_readings(struct backlog *backlog, size_t first, struct kept *kept)
{
	struct event *asides = backlog->asides.items;
	size_t count = first;

	for (size_t i = first; i < backlog->asides.count; i++) {
		if (is_reading_mark(&asides[i]))
			spend_asides(backlog, i, i + 1);
		else
			asides[count++] = asides[i];
	}
	backlog->asides.count = count;
	trim_asides(backlog, kept);
}

void backlog_add_aside(struct backlog *backlog, const struct event *aside, struct kept *kept)
{
	struct event *waiting = vector_add(&backlog->asides);

	*waiting = *aside;
	waiting->payload =
		aside->payload_size ? xmemdup(aside->payload, aside->payload_size) : NULL;
	trim_asides(backlog, kept);
}

static void remove_first(struct backlog *backlog, size_t entries, size_t asides)
{
	backlog->settled -= MIN(backlog->settled, entries);
	backlog->entries.count -= entries;
	backlog->asides.count -= asides;
	for (size_t i = 0; i < backlog->entries.count; i++) {
		backlog->entries.items[i] = backlog->entries.items[entries + i];
		backlog->entries.items[i].asides_before -= asides;
	}
	for (size_t i = 0; i < backlog->asides.count; i++)
		backlog->asides.items[i] = backlog->asides.items[asides + i];
}

void backlog_release(struct backlog *backlog, size_t count, struct kept *kept)
{
	size_t aside_count = count < backlog->entries.count
				     ? backlog->entries.items[count].asides_before
				     : backlog->asides.count;
	size_t aside = 0;

	for (size_t i = 0; i < count; i++) {
		const struct held_entry *held = &backlog->entries.items[i];

		while (aside < held->asides_before)
			kept_add_aside(kept, &backlog->asides.items[aside++]);
		kept_add_entry(kept, &held->event);
		if (i < backlog->settled && held->event.payload)
			vector_push(&backlog->spent, (void *)held->event.payload);
	}
	while (aside < aside_count)
		kept_add_aside(kept, &backlog->asides.items[aside++]);
	spend_asides(backlog, 0, aside_count);
	remove_first(backlog, count, aside_count);
}

void backlog_begin_batch(struct backlog *backlog)
{
	while (backlog->spent.count)
		free(backlog->spent.items[--backlog->spent.count]);
}

void backlog_end_batch(struct backlog *backlog)
{
	while (backlog->settled < backlog->entries.count) {
		struct event *entry = &backlog->entries.items[backlog->settled++].event;

		entry->payload =
			entry->payload_size ? xmemdup(entry->payload, entry->payload_size) : NULL;
	}
}
