/*
 * Entries whose fate is not known yet, and the asides (suspends, resumes and marks) that must wait
 * behind them to stay in order. Memory follows the number of entries, which are all open calls.
 */
#pragma once

#include "utils/filter/kept.h"

struct held_entry {
	struct event event;
	uint64_t needed; /* it is kept once it has lasted this long */
	uint64_t paused_before;
	size_t asides_before;
};

struct backlog {
	VECTOR(struct held_entry) entries;
	VECTOR(struct event) asides; /* empty whenever `entries` is */
	size_t settled;              /* so many entries, from the first on, own their payloads */
	VECTOR(void *) spent;        /* payloads that the latest output may point at */
};

void backlog_deinit(struct backlog *backlog);

static inline void backlog_hold(struct backlog *backlog, const struct event *entry, uint64_t needed,
				uint64_t paused_before)
{
	struct held_entry *held = vector_add(&backlog->entries);

	held->event = *entry;
	held->needed = needed;
	held->paused_before = paused_before;
	held->asides_before = backlog->asides.count;
}

/* Passes the aside on, at once if no entry is in its way. */
void backlog_add_aside(struct backlog *backlog, const struct event *aside, struct kept *kept);

/* Passes on the first `count` entries, and the asides up to the next one. */
void backlog_release(struct backlog *backlog, size_t count, struct kept *kept);

/* Takes out the readings from this aside on. The other asides go on if no entry is in their way. */
void backlog_drop_readings(struct backlog *backlog, size_t first, struct kept *kept);

static inline void backlog_drop_last(struct backlog *backlog, struct kept *kept)
{
	size_t last = --backlog->entries.count;

	if (UNLIKELY(last < backlog->settled)) {
		free((void *)backlog->entries.items[last].event.payload);
		backlog->settled = last;
	}
	if (UNLIKELY(backlog->asides.count))
		backlog_drop_readings(backlog, backlog->entries.items[last].asides_before, kept);
}

/* Call these around each batch: payloads are copied only if they must outlast their batch. */
void backlog_begin_batch(struct backlog *backlog);
void backlog_end_batch(struct backlog *backlog);
