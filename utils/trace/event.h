/*
 * The event model that every source produces and every view consumes.
 *
 * A trace is a set of streams. A stream is the history of one call stack: a thread's own stack or a
 * fiber's. Threads run stacks, and a fiber may move between threads. Streams do not depend on each
 * other. Within one, time never goes back, and the reader gives every entry an exit.
 *
 * A pause is time that ftr took from the program. Timestamps count it and durations do not, so an
 * exit's `time` less its `duration` is not when its call began. No event lies inside a pause: the
 * reader shortens one that reaches back beyond the event before it.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define NO_ID UINT32_MAX

/* The values of these three enums are stored in traces. */
enum event_kind {
	EVENT_ENTRY,
	EVENT_EXIT,
	EVENT_SUSPEND, /* the thread left this stack for another */
	EVENT_RESUME,  /* `thread` runs this stack from now on */
	EVENT_MARK,    /* something that is not a call */
};

enum event_flag {
	/* On exits. */
	EVENT_UNWOUND = 1 << 0,    /* left by an exception, a longjmp or cancellation */
	EVENT_UNFINISHED = 1 << 1, /* still open when its thread or the trace ended */
	EVENT_ESTIMATED =
		1 << 2,       /* its return was not seen: it ends at the next event outside it */
	EVENT_LATER = 1 << 3, /* it goes on after the part that was read */
	/* On entries, and repeated on their exits by the reader. */
	EVENT_INHERITED =
		1 << 4,         /* called before the fork that made this process: not a new call */
	EVENT_EARLIER = 1 << 5, /* it began before the part that was read */
	/* On exits: a struct weights follows the payload's bytes. See event_weights. */
	EVENT_WEIGHTED = 1 << 6,
	/* On pauses, and never stored: --no-event asks for no line, but the time still counts. */
	EVENT_UNLISTED = 1 << 7,
};

/* A mark may have a payload. The reader passes on types that it does not know. */
enum mark_type {
	MARK_WAIT,    /* a pause of `duration` ns, up to `time` */
	MARK_GAP,     /* `duration` events are missing here; 0 if the number is unknown */
	MARK_TEXT,    /* the payload says in words what happened, as may that of a gap */
	MARK_OFF_CPU, /* `duration` ns off the CPU that no call stands for; views show no line */
	MARK_READING, /* counters of the innermost call, shown only with it: see reading.h */
};

/*
 * The reader fills every field. Producers leave out `self`, `depth` and an exit's `duration`.
 * A pause's `self` is its `duration`, or 0 if the stack was suspended: its thread paused elsewhere.
 */
struct event {
	uint64_t time;          /* ns on the recording's clock */
	uint64_t duration;      /* exit: ns since the entry, with suspensions and without pauses */
	uint64_t self;          /* exit: `duration` less the callees shown and less suspensions */
	const uint8_t *payload; /* arguments or return value: see utils/values */
	uint32_t function;      /* index in the trace's functions; for a mark, its mark_type */
	uint32_t depth;  /* open calls around this event: 0 on an outermost entry and on its exit */
	uint32_t thread; /* index in the trace's threads */
	uint16_t payload_size;
	uint8_t kind;
	uint8_t flags;
};

/* What a call did itself, outside its callees. */
struct weights {
	uint64_t instructions : 56;
	uint64_t stub_instructions : 8; /* in the PLT stubs that led to it, and not among its own */
	uint64_t branches : 56;
	uint64_t stub_branches : 8;
};

/*
 * Zeros for an event without weights. They lie behind the payload, uncounted by `payload_size`, so
 * that other traces do not pay for them. A producer with no return value points `payload` at them.
 */
static inline struct weights event_weights(const struct event *event)
{
	struct weights weights = {0};

	if (event->flags & EVENT_WEIGHTED)
		memcpy(&weights, event->payload + event->payload_size, sizeof(weights));
	return weights;
}

/* The bytes to copy from `payload`, to keep an event. */
static inline size_t event_stored_size(const struct event *event)
{
	return event->payload_size + (event->flags & EVENT_WEIGHTED ? sizeof(struct weights) : 0);
}

static inline bool is_pause(const struct event *event)
{
	return event->kind == EVENT_MARK && event->function == MARK_WAIT;
}

/* The part of a pause that comes after this time. */
static inline uint64_t pause_after(const struct event *pause, uint64_t time)
{
	uint64_t elapsed = pause->time > time ? pause->time - time : 0;

	return pause->duration < elapsed ? pause->duration : elapsed;
}

/* The program's time between a reader's event and the one before it. */
static inline uint64_t time_without_pause(const struct event *event, uint64_t previous_time)
{
	return event->time - previous_time - (is_pause(event) ? event->duration : 0);
}

static inline bool is_off_cpu_mark(const struct event *event)
{
	return event->kind == EVENT_MARK && event->function == MARK_OFF_CPU;
}

static inline bool is_reading_mark(const struct event *event)
{
	return event->kind == EVENT_MARK && event->function == MARK_READING;
}
