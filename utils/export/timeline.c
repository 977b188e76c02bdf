#include "utils/export/timeline.h"

#include "utils/analysis/call_line.h"

#define FINEST_RESOLUTION 100
#define RUNNING UINT64_MAX

void timeline_init(struct timeline *timeline, const struct trace *trace, size_t span_limit)
{
	*timeline = (struct timeline){.trace = trace, .span_limit = span_limit, .stream = NO_ID};
}

void timeline_deinit(struct timeline *timeline)
{
	vector_for_each(track, &timeline->tracks) {
		vector_for_each(row, &track->rows)
			vector_deinit(row);
		vector_deinit(&track->rows);
		vector_deinit(&track->pauses);
	}
	vector_deinit(&timeline->tracks);
}

/* Takes `next` into `span` if both fit within the resolution. */
static inline bool absorb(struct span *span, const struct span *next, uint64_t resolution)
{
	if (next->end - span->start >= resolution)
		return false;
	span->end = next->end;
	span->count += next->count;
	span->covered += next->covered;
	if (next->longest > span->longest) {
		span->longest = next->longest;
		span->label = next->label;
	}
	return true;
}

static size_t merge_row(span_row *row, uint64_t resolution)
{
	size_t last = 0;

	if (!row->count)
		return 0;
	for (size_t i = 1; i < row->count; i++) {
		if (!absorb(&row->items[last], &row->items[i], resolution))
			row->items[++last] = row->items[i];
	}
	/* Or every row would keep the room that it needed at its fullest. */
	row->count = row->capacity = last + 1;
	row->items = xreallocarray(row->items, row->count, sizeof(struct span));
	return row->count;
}

/* 100 ns, 200 ns, 500 ns, 1 us and so on. */
static uint64_t next_resolution(uint64_t resolution)
{
	uint64_t leading_digit = resolution;

	if (!resolution)
		return FINEST_RESOLUTION;
	if (resolution > UINT64_MAX / 3)
		return UINT64_MAX;
	while (leading_digit >= 10)
		leading_digit /= 10;
	return leading_digit == 2 ? resolution / 2 * 5 : resolution * 2;
}

static void coarsen(struct timeline *timeline)
{
	while (timeline->span_count > timeline->span_limit && timeline->resolution < UINT64_MAX) {
		timeline->resolution = next_resolution(timeline->resolution);
		timeline->span_count = 0;
		vector_for_each(track, &timeline->tracks) {
			vector_for_each(row, &track->rows)
				timeline->span_count += merge_row(row, timeline->resolution);
			timeline->span_count += merge_row(&track->pauses, timeline->resolution);
		}
	}
}

static inline void add_span(struct timeline *timeline, span_row *row, uint64_t start, uint64_t end,
			    uint64_t duration, uint32_t label)
{
	/* A row never overlaps itself, whatever a damaged trace says. */
	start = MAX(start, row->count ? vector_last(row)->end : 0);
	end = MAX(end, start);
	duration = MIN(duration, end - start);
	struct span span = {start, end, 1, duration, duration, label};

	if (row->count && absorb(vector_last(row), &span, timeline->resolution))
		return;
	vector_push(row, span);
	timeline->span_count++;
}

static void add_call(struct timeline *timeline, struct track *track, const struct event *exit)
{
	if (UNLIKELY(exit->depth >= track->rows.count)) {
		if (exit->depth >= TIMELINE_MAX_DEPTH) {
			timeline->deep_calls++;
			return;
		}
		timeline->row_count += exit->depth + 1 - track->rows.count;
		vector_extend_to(&track->rows, exit->depth + 1);
	}
	add_span(timeline, &track->rows.items[exit->depth], timeline->starts[exit->depth],
		 exit->time, exit->duration,
		 timeline->trace->functions.items[exit->function].name_id);
}

static void add_pause(struct timeline *timeline, span_row *pauses, const struct event *event)
{
	if (event->kind == EVENT_SUSPEND) {
		timeline->suspend_time = event->time;
	} else if (event->kind == EVENT_RESUME && timeline->suspend_time != RUNNING) {
		add_span(timeline, pauses, timeline->suspend_time, event->time,
			 event->time - timeline->suspend_time, PAUSE_SUSPENDED);
		timeline->suspend_time = RUNNING;
	} else if (is_pause(event) && !is_unlisted_mark(event)) {
		add_span(timeline, pauses, event->time - event->self, event->time, event->self,
			 PAUSE_WAIT);
	} else if (event->kind == EVENT_MARK && event->function == MARK_GAP) {
		add_span(timeline, pauses, event->time, event->time, 0, PAUSE_GAP);
	}
}

/* A row needs one span at any resolution, so rows may take only a part of the limit. */
static void begin_stream(struct timeline *timeline, uint32_t stream)
{
	timeline->stream = stream;
	timeline->suspend_time = RUNNING;
	if (timeline->tracks.count < TIMELINE_MAX_TRACKS &&
	    timeline->row_count < timeline->span_limit / 4)
		vector_push(&timeline->tracks, ((struct track){.stream = stream}));
	else
		timeline->omitted_streams++;
}

void timeline_add(struct timeline *timeline, const struct batch *batch)
{
	if (batch->stream != timeline->stream)
		begin_stream(timeline, batch->stream);
	if (timeline->omitted_streams)
		return;
	struct track *track = vector_last(&timeline->tracks);

	for (size_t i = 0; i < batch->count; i++) {
		const struct event *event = &batch->events[i];

		if (event->kind == EVENT_EXIT)
			add_call(timeline, track, event);
		else if (event->kind != EVENT_ENTRY)
			add_pause(timeline, &track->pauses, event);
		else if (event->depth < TIMELINE_MAX_DEPTH)
			timeline->starts[event->depth] = event->time;
	}
	coarsen(timeline);
}
