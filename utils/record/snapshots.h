/* The flight recorder's snapshots. Each is written by a thread of its own, while draining goes on.
 */
#pragma once

#include <pthread.h>

#include "utils/record/recorder.h"
#include "utils/trace/writer.h"

struct snapshots {
	const char *directory; /* they are DIRECTORY.1, DIRECTORY.2 and so on */
	notice_fn *notice;
	unsigned int last_number;
	struct snapshot_job *job; /* the one being written, or NULL */
	bool has_failed;
};

/* False while one is being written. Tells the user of one that has been. */
bool snapshots_are_idle(struct snapshots *snapshots);
/* They must be idle. */
void snapshots_take(struct snapshots *snapshots, struct trace_writer *writer,
		    const struct trace_status *status, const char *reason);
void snapshots_await(struct snapshots *snapshots);
