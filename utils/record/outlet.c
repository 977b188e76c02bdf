#include "utils/record/outlet.h"

#include "utils/base/units.h"

/* How long a library call may take to reach the library's own hook. */
#define CHANGE_DELAY (100 * NS_PER_MS)

static void write_events(struct outlet *outlet, struct outlet_stream *stream,
			 const struct event *kept, size_t count)
{
	if (outlet->seeks_slow_calls)
		find_slow_calls(outlet->filter, &stream->entry_times, kept, count,
				&outlet->slow_call);
	if (filter_has_switches(outlet->filter))
		filter_notice_switches(outlet->filter, kept, count);
	if (!filter_passes_all(outlet->filter)) {
		stream->filter = stream->filter ?: stream_filter_create(outlet->filter);
		count = stream_filter_run(stream->filter, kept, count, &kept);
	}
	if (!count)
		return;
	if (outlet->counts) {
		edge_counts_add(outlet->counts, &stream->callers, kept, count);
		return;
	}
	if (!stream->writer)
		stream->writer =
			stream_writer_create(outlet->writer, kept->thread, stream->is_fiber);
	stream_writer_append(stream->writer, kept, count);
}

static bool has_open_calls(const struct outlet_stream *stream)
{
	if (stream->filter)
		return stream_filter_has_open_calls(stream->filter);
	return stream->writer && stream_writer_has_open_calls(stream->writer);
}

static uint64_t write_kernel_events(struct outlet *outlet, struct outlet_stream *stream,
				    struct seam *seam)
{
	const struct event *events;

	seam->is_outside = !stream || !has_open_calls(stream);

	size_t count = kernel_activity_take(outlet->kernel, seam, &events);

	if (!count || !stream)
		return 0;
	write_events(outlet, stream, events, count);
	return events[count - 1].time;
}

/* Writes the first event after the kernel's that precede it, and as many more as can follow. */
static size_t write_run(struct outlet *outlet, const struct event *events, size_t count)
{
	const struct event *last = &events[count - 1];
	uint32_t thread = events->thread;
	uint64_t next_time = kernel_activity_next_time(outlet->kernel, thread, last->time);
	size_t run = 1;

	if (next_time < events->time) {
		bool is_wait = events->kind == EVENT_MARK && events->function == MARK_WAIT;
		struct seam seam = {.kind = SEAM_BEFORE_EVENT,
				    .thread = thread,
				    .time = events->time,
				    .waited = is_wait ? events->duration : 0};

		write_kernel_events(outlet, events->kind == EVENT_RESUME ? NULL : outlet->stream,
				    &seam);
		next_time = kernel_activity_next_time(outlet->kernel, thread, last->time);
	}
	if (next_time >= last->time && !outlet->stream->is_fiber && last->thread == thread)
		run = count;
	while (run < count && events[run].time <= next_time && events[run].thread == thread)
		run++;
	write_events(outlet, outlet->stream, events, run);
	kernel_activity_pass(outlet->kernel, thread, events[run - 1].time);
	return run;
}

static void write_batch(struct outlet *outlet)
{
	if (outlet->culler.sites)
		outlet->count = culler_run(&outlet->culler, &outlet->stream->starts, outlet->events,
					   outlet->count);
	if (!outlet->kernel) {
		write_events(outlet, outlet->stream, outlet->events, outlet->count);
		return;
	}
	for (size_t done = 0; done < outlet->count;)
		done += write_run(outlet, outlet->events + done, outlet->count - done);
}

static void hold_last(struct outlet *outlet)
{
	struct outlet_stream *stream = outlet->stream;

	stream->held = outlet->events[--outlet->count];
	stream->has_held = true;
	stream->held_payload.length = 0;
	text_append(&stream->held_payload, stream->held.payload, stream->held.payload_size);
}

void outlet_flush(struct outlet *outlet)
{
	if (outlet->last_may_change)
		hold_last(outlet);
	if (outlet->count)
		write_batch(outlet);
	outlet->stream = NULL;
	outlet->count = 0;
	outlet->payload_used = 0;
	outlet->last_may_change = false;
}

static void put(struct outlet *outlet, const struct event *event)
{
	struct event *copy = &outlet->events[outlet->count++];
	size_t size = event_stored_size(event);

	*copy = *event;
	if (!size)
		return;
	copy->payload = memcpy(outlet->payloads + outlet->payload_used, event->payload, size);
	outlet->payload_used += size;
}

static bool has_room(const struct outlet *outlet)
{
	return outlet->count < OUTLET_EVENTS && sizeof(outlet->payloads) - outlet->payload_used >=
							UINT16_MAX + sizeof(struct weights);
}

void outlet_select(struct outlet *outlet, struct outlet_stream *stream)
{
	if (LIKELY(outlet->stream == stream && has_room(outlet)))
		return;
	outlet_flush(outlet);
	outlet->stream = stream;
	if (!stream->has_held)
		return;
	stream->has_held = false;
	stream->held.payload = (const uint8_t *)stream->held_payload.data;
	put(outlet, &stream->held);
	outlet->last_may_change = true;
}

void outlet_add(struct outlet *outlet, struct outlet_stream *stream, const struct event *event)
{
	outlet_select(outlet, stream);
	put(outlet, event);
	outlet->last_may_change = false;
}

bool outlet_awaits_change(const struct outlet *outlet, const struct outlet_stream *stream,
			  uint64_t now)
{
	if (outlet->stream != stream)
		return stream->has_held && stream->held.time + CHANGE_DELAY > now;
	return outlet->last_may_change &&
	       outlet->events[outlet->count - 1].time + CHANGE_DELAY > now;
}

void outlet_release(struct outlet *outlet, struct outlet_stream *stream)
{
	if (outlet->stream != stream && !stream->has_held)
		return;
	outlet_select(outlet, stream);
	outlet->last_may_change = false;
	outlet_flush(outlet);
}

uint64_t outlet_weave(struct outlet *outlet, struct outlet_stream *stream, struct seam *seam)
{
	if (stream)
		outlet_release(outlet, stream);
	else
		outlet_flush(outlet);
	return write_kernel_events(outlet, stream, seam);
}

void outlet_close(struct outlet *outlet, struct outlet_stream *stream)
{
	outlet_release(outlet, stream);
	stream_writer_destroy(stream->writer);
	stream_filter_destroy(stream->filter);
	vector_deinit(&stream->starts);
	text_deinit(&stream->held_payload);
	vector_deinit(&stream->callers);
	vector_deinit(&stream->entry_times);
}
