/* Decides when the flight recorder takes a snapshot. */
#pragma once

#include "utils/record/snapshots.h"

#define SNAPSHOT_SIGNAL SIGUSR2

struct recording;

struct flight {
	struct snapshots snapshots;
	char *reason; /* for the next, or NULL if none is wanted */
	uint64_t wanted_time;
	unsigned int slow_calls;
};

/* Wishes that come before it is taken share one snapshot. */
void flight_want_snapshot(struct flight *flight, const char *reason, uint64_t now);
/* Takes a snapshot that is wanted, once the calls up to the wish have been read. */
void flight_step(struct recording *recording, uint64_t now, bool has_unread_calls);
/* The last snapshot is the trace itself. */
void flight_finish(struct recording *recording);
