#include "utils/record/outlet.h"

static void apply_switches(const struct outlet *outlet)
{
	for (const struct event *event = outlet->events; event < outlet->events + outlet->count;
	     event++) {
		enum trace_switch change = event->kind == EVENT_ENTRY
						   ? filter_switch_of(outlet->filter, event)
						   : SWITCH_NONE;

		if (change != SWITCH_NONE)
			filter_switch(outlet->filter, change, event->time);
	}
}

static void write_batch(struct outlet *outlet)
{
	struct outlet_stream *stream = outlet->stream;
	const struct event *kept = outlet->events;
	size_t count = outlet->count;

	if (filter_has_switches(outlet->filter))
		apply_switches(outlet);
	if (!filter_passes_all(outlet->filter)) {
		stream->filter = stream->filter ?: stream_filter_create(outlet->filter);
		count = stream_filter_run(stream->filter, kept, count, &kept);
	}
	if (!count)
		return;
	if (!stream->writer)
		stream->writer =
			stream_writer_create(outlet->writer, kept->thread, stream->is_fiber);
	stream_writer_append(stream->writer, kept, count);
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

void outlet_release(struct outlet *outlet, struct outlet_stream *stream)
{
	if (outlet->stream != stream && !stream->has_held)
		return;
	outlet_select(outlet, stream);
	outlet->last_may_change = false;
	outlet_flush(outlet);
}

void outlet_close(struct outlet *outlet, struct outlet_stream *stream)
{
	outlet_release(outlet, stream);
	if (stream->writer)
		stream_writer_destroy(stream->writer);
	if (stream->filter)
		stream_filter_destroy(stream->filter);
	text_deinit(&stream->held_payload);
}
