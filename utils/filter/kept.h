/*
 * The events that a stream's filter gives out. They form a stream in their own right: depths and
 * times are worked out from them alone, and an EVENT_RESUME is added wherever a needed one was
 * dropped.
 */
#pragma once

#include <stdbool.h>

#include "utils/base/vector.h"
#include "utils/trace/event.h"

struct kept_call {
	uint64_t start;         /* on the program's clock, which stands still during pauses */
	uint64_t running_start; /* on the running clock, which does so during suspensions too */
	uint64_t in_callees;    /* the same */
	uint32_t function;
	uint8_t flags;
};

struct kept {
	VECTOR(struct event) events;
	VECTOR(struct kept_call) calls; /* those that are open */
	uint64_t paused_time;           /* how far the program's clock is behind */
	uint64_t stopped_time;          /* and the running clock */
	uint64_t suspended_since;
	uint32_t thread; /* whom a reader of these events takes to run the stack */
	bool is_suspended;
	bool had_calls;
};

void kept_deinit(struct kept *kept);

/* An aside is a suspend, a resume or a mark. Outside all calls, most are dropped. */
void kept_add_aside(struct kept *kept, const struct event *aside);
void kept_resume(struct kept *kept, uint32_t thread, uint64_t time);

static inline void kept_add_entry(struct kept *kept, const struct event *entry)
{
	if (UNLIKELY(kept->is_suspended || kept->thread != entry->thread))
		kept_resume(kept, entry->thread, entry->time);

	struct event *event = vector_add(&kept->events);

	*event = *entry;
	event->depth = kept->calls.count;
	*vector_add(&kept->calls) = (struct kept_call){
		.start = entry->time - kept->paused_time,
		.running_start = entry->time - kept->stopped_time,
		.function = entry->function,
		.flags = entry->flags & (EVENT_EARLIER | EVENT_INHERITED),
	};
	kept->had_calls = true;
}

/* Ends the innermost open call. */
static inline void kept_add_exit(struct kept *kept, const struct event *exit)
{
	const struct kept_call *call = &kept->calls.items[--kept->calls.count];
	uint64_t stopped = kept->is_suspended ? kept->suspended_since : exit->time;
	uint64_t running = stopped - kept->stopped_time - call->running_start;

	*vector_add(&kept->events) = (struct event){
		.time = exit->time,
		.duration = exit->time - kept->paused_time - call->start,
		.self = running - call->in_callees,
		.payload = exit->payload,
		.function = call->function,
		.depth = kept->calls.count,
		.thread = kept->thread,
		.payload_size = exit->payload_size,
		.kind = EVENT_EXIT,
		.flags = exit->flags | call->flags,
	};
	if (kept->calls.count)
		vector_last(&kept->calls)->in_callees += running;
}
