#include "utils/record/culler.h"

#include "utils/base/units.h"
#include "utils/filter/hook_rules.h"
#include "utils/record/sites.h"

/* So many calls within a window, with a mean duration below the limit. */
#define HOT_CALLS 2500
#define HOT_WINDOW (100 * NS_PER_MS)
#define SHORT_MEAN NS_PER_US

#define DROPPED UINT64_MAX

void culler_deinit(struct culler *culler)
{
	vector_deinit(&culler->functions);
	vector_deinit(&culler->closing);
}

/* Other streams may have been read further, so the time is that of the latest entry of all. */
static void cull(struct culler *culler, uint32_t function, struct heat *heat)
{
	const struct trace_note note = {function, NOTE_CULLED, culler->latest,
					heat->total_time / heat->calls};

	heat->culled_at = culler->latest;
	culler->culled_count++;
	trace_writer_add_note(culler->sites->functions->writer, &note);
	sites_cull(culler->sites, function, true);
	vector_push(&culler->closing, function);
}

static void notice_closed(struct culler *culler)
{
	for (size_t i = culler->closing.count; i-- > 0;) {
		uint32_t *function = &culler->closing.items[i];

		if (culler->functions.items[*function].open_calls)
			continue;
		sites_cull(culler->sites, *function, false);
		*function = culler->closing.items[--culler->closing.count];
	}
}

static void count_call(struct culler *culler, const struct event *exit, uint64_t start)
{
	struct heat *heat = &culler->functions.items[exit->function];

	if (!heat->calls || exit->time > heat->since + HOT_WINDOW) {
		heat->since = exit->time;
		heat->total_time = 0;
		heat->calls = 0;
	}
	heat->total_time += exit->time - start;
	if (++heat->calls < HOT_CALLS || heat->culled_at)
		return;
	if (heat->total_time < HOT_CALLS * SHORT_MEAN &&
	    !filter_singles_out(culler->sites->functions->filter, exit->function))
		cull(culler, exit->function, heat);
	heat->calls = 0;
}

static bool keeps_entry(struct culler *culler, start_vector *starts, const struct event *entry)
{
	struct heat *heat = &culler->functions.items[entry->function];
	bool is_kept = !heat->culled_at || entry->time <= heat->culled_at ||
		       entry->flags & EVENT_INHERITED;

	heat->open_calls++;
	vector_push(starts, is_kept ? entry->time : DROPPED);
	culler->latest = MAX(culler->latest, entry->time);
	return is_kept;
}

static bool keeps_exit(struct culler *culler, start_vector *starts, const struct event *exit)
{
	uint64_t start = starts->count ? starts->items[--starts->count] : DROPPED;

	culler->functions.items[exit->function].open_calls--;
	if (start != DROPPED)
		count_call(culler, exit, start);
	return start != DROPPED;
}

size_t culler_run(struct culler *culler, start_vector *starts, struct event *events, size_t count)
{
	size_t kept = 0;

	vector_extend_to(&culler->functions, culler->sites->functions->known.count);
	for (const struct event *event = events; event < events + count; event++) {
		if (UNLIKELY(is_pause(event)))
			vector_for_each(start, starts)
				*start += pause_after(event, *start);
		if ((event->kind == EVENT_ENTRY && !keeps_entry(culler, starts, event)) ||
		    (event->kind == EVENT_EXIT && !keeps_exit(culler, starts, event)))
			continue;
		events[kept++] = *event;
	}
	notice_closed(culler);
	return kept;
}
