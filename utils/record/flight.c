#include "utils/record/flight.h"

#include "utils/base/escape.h"
#include "utils/base/units.h"
#include "utils/record/facts.h"
#include "utils/record/kernel_events.h"
#include "utils/record/recording.h"

/* A busy program always has unread calls. Full rings are read well within this time. */
#define LONGEST_DELAY (10 * NS_PER_MS)
/* A threshold that is too low must not fill the disk. */
#define MOST_SLOW_CALLS 100

void flight_want_snapshot(struct flight *flight, const char *reason, uint64_t now)
{
	if (flight->reason)
		return;
	flight->reason = xstrdup(reason);
	flight->wanted_time = now;
}

static void notice_slow_call(struct recording *recording, uint64_t now)
{
	struct flight *flight = &recording->flight;
	struct slow_call *call = &recording->shop.outlet.slow_call;
	AUTO_TEXT struct text reason = {0};

	if (!call->duration || flight->slow_calls == MOST_SLOW_CALLS)
		return;

	const char *name = recording->functions.known.items[call->function].name;

	text_escape_string(&reason, name);
	text_puts(&reason, " took ");
	text_duration_short(&reason, call->duration);
	call->duration = 0;
	if (!flight->reason && ++flight->slow_calls == MOST_SLOW_CALLS)
		text_printf(&reason, " (--snapshot-on takes no more than %d)", MOST_SLOW_CALLS);
	/* The call has been read already, and what follows it would only push it out. */
	flight_want_snapshot(flight, text_string(&reason), now - LONGEST_DELAY);
}

static void take_snapshot(struct recording *recording, uint64_t now)
{
	AUTO_FREE char *reason = TAKE(recording->flight.reason);

	tasks_check(&recording->tasks, now);
	tasks_release_events(&recording->tasks);
	add_kernel_events_so_far(&recording->tasks, now);
	tasks_describe(&recording->tasks);
	recording_copy_losses(recording, false);
	snapshots_take(&recording->flight.snapshots, recording->writer, &recording->shop.status,
		       reason);
}

void flight_step(struct recording *recording, uint64_t now, bool has_unread_calls)
{
	struct flight *flight = &recording->flight;

	if (!has_unread_calls)
		outlet_flush(&recording->shop.outlet);
	notice_slow_call(recording, now);
	if (snapshots_are_idle(&flight->snapshots) && flight->reason && now > flight->wanted_time &&
	    (!has_unread_calls || now >= flight->wanted_time + LONGEST_DELAY))
		take_snapshot(recording, now);
}

void flight_finish(struct recording *recording)
{
	struct flight *flight = &recording->flight;
	uint64_t now = monotonic_ns();

	snapshots_await(&flight->snapshots);
	notice_slow_call(recording, now);
	if (flight->reason)
		take_snapshot(recording, now);
	snapshots_await(&flight->snapshots);
	write_fact(recording->writer, "process", "snapshot", "at the end");
}
