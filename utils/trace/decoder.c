#include "utils/trace/decoder.h"

#include "utils/trace/plain_run.h"

void decoder_init(struct decoder *decoder)
{
	*decoder = (struct decoder){0};
	/* Its flags keep a plain run from ending it. */
	*vector_add(&decoder->stack) = (struct running_call){.flags = EVENT_EARLIER};
}

void decoder_deinit(struct decoder *decoder)
{
	vector_deinit(&decoder->stack);
}

/* The time between two events belongs to the innermost call, unless the stack is suspended. */
static void advance(struct decoder *decoder, uint64_t time)
{
	if (time <= decoder->time)
		return;
	if (decoder->is_suspended)
		vector_last(&decoder->stack)->self_origin += time - decoder->time;
	decoder->time = time;
}

void decoder_begin_chunk(struct decoder *decoder, const struct trace *trace,
			 const struct trace_chunk *chunk)
{
	advance(decoder, chunk->start_time);
	decoder->end_time = chunk->end_time;
	decoder->clock_step = chunk->clock_step;
	decoder->function_count = trace->functions.count;
	decoder->thread_count = trace->threads.count;
	decoder->failed = false;
}

/* Only the innermost call hears of a pause. It tells its caller when it ends. */
static void add_paused(struct decoder *decoder, uint64_t paused)
{
	struct running_call *call = vector_last(&decoder->stack);

	call->paused += paused;
	if (paused)
		call->flags |= CALL_HAS_PAUSED;
}

static void take_pause(struct decoder *decoder, struct event *pause)
{
	pause->duration = pause_after(pause, decoder->last_event_time);
	pause->self = decoder->is_suspended ? 0 : pause->duration;
	vector_last(&decoder->stack)->self_origin += pause->self;
	add_paused(decoder, pause->duration);
}

static void leave(struct decoder *decoder, struct event *exit)
{
	const struct running_call *call = &decoder->stack.items[--decoder->stack.count];

	exit->duration = exit->time - call->start - call->paused;
	exit->self = exit->time - call->self_origin;
	exit->function = call->function;
	exit->flags |= call->flags & ENTRY_FLAGS;
	exit->depth = decoder_depth(decoder);
	vector_last(&decoder->stack)->self_origin += exit->time - call->start;
	add_paused(decoder, call->paused);
}

void decoder_apply(struct decoder *decoder, struct event *event)
{
	advance(decoder, event->time);
	event->time = decoder->time;
	event->depth = decoder_depth(decoder);
	switch (event->kind) {
	case EVENT_ENTRY:
		decoder->is_suspended = false;
		*vector_add(&decoder->stack) = (struct running_call){event->time, event->time, 0,
								     event->function, event->flags};
		break;
	case EVENT_EXIT:
		leave(decoder, event);
		break;
	case EVENT_SUSPEND:
		decoder->is_suspended = true;
		break;
	case EVENT_RESUME:
		decoder->is_suspended = false;
		decoder->thread = event->thread;
		break;
	default:
		if (is_pause(event))
			take_pause(decoder, event);
		break;
	}
	event->thread = decoder->thread;
	decoder->last_event_time = event->time;
}

static uint16_t take_code(struct bytes *codes)
{
	const uint8_t *stored = bytes_take(codes, sizeof(uint16_t));

	return stored ? stored[0] | stored[1] << 8 : CODE_EXIT;
}

static uint64_t take_time(struct decoder *decoder)
{
	uint64_t ticks = bytes_u8(&decoder->columns[COLUMN_DELTAS]);
	uint64_t delta;

	if (ticks == DELTA_ESCAPE)
		ticks += bytes_varint(&decoder->columns[COLUMN_LONG_DELTAS]);
	if (__builtin_mul_overflow(ticks, decoder->clock_step, &delta) ||
	    delta > decoder->end_time - decoder->time) {
		decoder->failed = true;
		return decoder->time;
	}
	return decoder->time + delta;
}

static void take_escape(struct decoder *decoder, struct event *event)
{
	struct bytes escape = bytes_blob(&decoder->columns[COLUMN_ESCAPES]);
	uint64_t kind = bytes_varint(&escape);
	uint64_t flags = bytes_varint(&escape);

	event->kind = MIN(kind, UINT8_MAX);
	if (kind == EVENT_ENTRY)
		event->flags = flags & ENTRY_FLAGS;
	if (kind == EVENT_EXIT)
		event->flags = flags & EXIT_FLAGS;
	if (kind == EVENT_ENTRY || kind == EVENT_MARK)
		event->function = bytes_varint32(&escape);
	if (kind == EVENT_MARK)
		event->duration = bytes_varint(&escape);
	if (kind == EVENT_RESUME)
		event->thread = bytes_varint32(&escape);
	decoder->failed |= escape.failed;
}

static void take_payload(struct decoder *decoder, struct event *event)
{
	struct bytes *column = &decoder->columns[COLUMN_PAYLOADS];
	size_t stored_size = bytes_varint(column);
	size_t size = stored_size - (event->flags & EVENT_WEIGHTED ? sizeof(struct weights) : 0);

	event->payload = bytes_take(column, stored_size);
	event->payload_size = size;
	decoder->failed |= column->failed || size > UINT16_MAX;
}

static bool makes_sense(const struct decoder *decoder, const struct event *event)
{
	return (event->kind != EVENT_ENTRY || event->function < decoder->function_count) &&
	       event->thread < decoder->thread_count &&
	       (event->payload || !(event->flags & EVENT_WEIGHTED)) &&
	       !decoder->columns[COLUMN_LONG_DELTAS].failed;
}

/* False if there is no event to show. */
static bool decode_any(struct decoder *decoder, struct event *event)
{
	uint16_t stored = take_code(&decoder->columns[COLUMN_CODES]);
	uint16_t code = stored & ~CODE_HAS_PAYLOAD;

	*event = (struct event){.time = take_time(decoder)};
	if (code == CODE_ESCAPE)
		take_escape(decoder, event);
	else if (code == CODE_EXIT)
		event->kind = EVENT_EXIT;
	else
		event->function = code - 1;
	if (stored & CODE_HAS_PAYLOAD)
		take_payload(decoder, event);
	if (decoder->failed || !makes_sense(decoder, event)) {
		decoder->failed = true;
		decoder->columns[COLUMN_DELTAS].left = 0;
		return false;
	}
	/* A newer kind, or the exit of a call whose entry was lost with a damaged chunk. */
	if (event->kind > EVENT_MARK || (event->kind == EVENT_EXIT && !decoder_depth(decoder))) {
		advance(decoder, event->time);
		return false;
	}
	decoder_apply(decoder, event);
	return true;
}

/* Field by field, since a copy of the whole would first put the event together on the stack. */
static ALWAYS_INLINE void store_event(void *context, const struct event *event)
{
	struct event **next = context;
	struct event *copy = (*next)++;
	uint64_t rest = event->thread | (uint64_t)event->payload_size << 32 |
			(uint64_t)event->kind << 48 | (uint64_t)event->flags << 56;

	copy->time = event->time;
	copy->duration = event->duration;
	copy->self = event->self;
	copy->payload = event->payload;
	copy->function = event->function;
	copy->depth = event->depth;
	memcpy((char *)copy + offsetof(struct event, thread), &rest, sizeof(rest));
}

_Static_assert(offsetof(struct event, flags) == offsetof(struct event, thread) + 7,
	       "store_event fills four fields as one");

/* Out of line, so that the loop has the registers to itself. */
static NOT_INLINED size_t decode_plain(struct decoder *decoder, struct event *events, size_t room)
{
	return plain_run(decoder, room, store_event, &events);
}

size_t decoder_run(struct decoder *decoder, struct event *events, size_t room)
{
	size_t count = 0;

	while (count < room && decoder_events_left(decoder)) {
		count += decode_any(decoder, &events[count]);
		count += decode_plain(decoder, events + count, room - count);
	}
	return count;
}

static size_t columns_left(const struct bytes columns[COLUMNS])
{
	size_t total = 0;

	for (size_t id = 0; id < COLUMNS; id++)
		total += columns[id].left;
	return total;
}

size_t columns_skip_event(struct bytes columns[COLUMNS])
{
	size_t before = columns_left(columns);
	uint16_t code = take_code(&columns[COLUMN_CODES]);

	if (bytes_u8(&columns[COLUMN_DELTAS]) == DELTA_ESCAPE)
		bytes_varint(&columns[COLUMN_LONG_DELTAS]);
	if ((code & ~CODE_HAS_PAYLOAD) == CODE_ESCAPE)
		bytes_blob(&columns[COLUMN_ESCAPES]);
	if (code & CODE_HAS_PAYLOAD)
		bytes_blob(&columns[COLUMN_PAYLOADS]);
	return before - columns_left(columns);
}
