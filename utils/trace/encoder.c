#include "utils/trace/encoder.h"

#include "utils/base/bytes.h"
#include "utils/trace/writer.h"

#define PAYLOAD_BYTES_PER_CHUNK ((size_t)512 << 10)
#define MAX_RUN 512

/* A checkpoint is cheap if the stack is shallow, or if many events share its cost. */
#define SHALLOW_DEPTH 64
#define EVENTS_PER_CHECKPOINT_CALL 8
/* Deeper stacks might not fit in a column. */
#define MAX_CHECKPOINT_DEPTH 1000000

void encoder_release(struct encoder *encoder)
{
	for (size_t id = 0; id < COLUMNS; id++)
		text_deinit(&encoder->columns[id]);
}

void encoder_deinit(struct encoder *encoder)
{
	encoder_release(encoder);
	vector_deinit(&encoder->stack);
}

size_t encoder_memory(const struct encoder *encoder)
{
	size_t total = 0;

	for (size_t id = 0; id < COLUMNS; id++)
		total += encoder->columns[id].capacity;
	return total;
}

bool encoder_is_full(const struct encoder *encoder)
{
	return encoder->columns[COLUMN_DELTAS].length == CHUNK_MAX_EVENTS ||
	       encoder->columns[COLUMN_PAYLOADS].length >= PAYLOAD_BYTES_PER_CHUNK;
}

static bool checkpoint_is_cheap(const struct encoder *encoder)
{
	uint64_t events = encoder->chunk.earlier_events - encoder->last_checkpoint;
	size_t depth = encoder->stack.count;

	return depth <= SHALLOW_DEPTH ||
	       (depth <= MAX_CHECKPOINT_DEPTH &&
		(encoder->always_checkpoints || events >= depth * EVENTS_PER_CHECKPOINT_CALL));
}

static void put_stack(struct encoder *encoder, size_t kept, uint64_t start_tick)
{
	struct text *out = &encoder->columns[COLUMN_STACK];
	uint64_t previous = 0;

	put_varint(out, encoder->chunk.sequence ? start_tick - encoder->tick : 0);
	put_varint(out, kept);
	put_varint(out, encoder->stack.count - kept);
	for (size_t i = kept; i < encoder->stack.count; i++) {
		const struct open_call *call = &encoder->stack.items[i];

		put_varint(out, call->function);
		put_varint(out, call->flags);
		put_varint(out, call->tick - previous);
		previous = call->tick;
	}
}

static void begin_chunk(struct encoder *encoder, uint64_t tick)
{
	struct trace_chunk *chunk = &encoder->chunk;
	size_t kept = checkpoint_is_cheap(encoder) ? 0 : encoder->unchanged_depth;

	put_stack(encoder, kept, tick);
	if (!kept)
		encoder->last_checkpoint = chunk->earlier_events;
	chunk->flags = (kept ? 0 : CHUNK_CHECKPOINT) |
		       (encoder->is_suspended ? CHUNK_STARTS_SUSPENDED : 0);
	chunk->start_time = tick * TRACE_CLOCK_STEP;
	chunk->clock_step = TRACE_CLOCK_STEP;
	chunk->first_thread = encoder->thread;
	encoder->unchanged_depth = encoder->stack.count;
	encoder->tick = tick;
}

void encoder_seal(struct encoder *encoder)
{
	struct trace_chunk *chunk = &encoder->chunk;

	chunk->end_time = encoder->tick * TRACE_CLOCK_STEP;
	chunk->last_thread = encoder->thread;
	chunk->flags |= (encoder->is_suspended ? CHUNK_ENDS_SUSPENDED : 0) |
			(encoder->stack.count ? CHUNK_ENDS_IN_CALL : 0);
}

void encoder_next_chunk(struct encoder *encoder)
{
	encoder->chunk.earlier_events += encoder->chunk.event_count;
	encoder->chunk.event_count = 0;
	encoder->chunk.sequence++;
	for (size_t id = 0; id < COLUMNS; id++)
		encoder->columns[id].length = 0;
}

static uint16_t put_escape(struct encoder *encoder, const struct event *event, uint8_t flags)
{
	struct text *out = &encoder->columns[COLUMN_ESCAPES];
	size_t start = out->length;

	/* The length is filled in below. It always fits in one byte. */
	text_putc(out, 0);
	put_varint(out, event->kind);
	put_varint(out, flags);
	if (event->kind == EVENT_ENTRY || event->kind == EVENT_MARK)
		put_varint(out, event->function);
	if (event->kind == EVENT_MARK)
		put_varint(out, event->duration);
	if (event->kind == EVENT_RESUME)
		put_varint(out, event->thread);
	out->data[start] = (char)(out->length - start - 1);
	return CODE_ESCAPE;
}

/* Follows the event's effect on the stream, and returns its code. */
static uint16_t apply(struct encoder *encoder, const struct event *event)
{
	uint8_t flags = 0;

	switch (event->kind) {
	case EVENT_ENTRY:
		encoder->is_suspended = false;
		flags = event->flags & ENTRY_FLAGS;
		*vector_add(&encoder->stack) =
			(struct open_call){encoder->tick, event->function, flags};
		if (!flags && event->function < CODE_ESCAPE - 1)
			return event->function + 1;
		break;
	case EVENT_EXIT:
		flags = event->flags & EXIT_FLAGS;
		encoder->stack.count--;
		encoder->unchanged_depth = MIN(encoder->unchanged_depth, encoder->stack.count);
		if (!flags)
			return CODE_EXIT;
		break;
	case EVENT_SUSPEND:
		encoder->is_suspended = true;
		break;
	case EVENT_RESUME:
		encoder->is_suspended = false;
		encoder->thread = event->thread;
		break;
	default:
		break;
	}
	return put_escape(encoder, event, flags);
}

static void put_delta(struct encoder *encoder, uint64_t delta)
{
	text_putc(&encoder->columns[COLUMN_DELTAS], (char)MIN(delta, DELTA_ESCAPE));
	if (delta >= DELTA_ESCAPE)
		put_varint(&encoder->columns[COLUMN_LONG_DELTAS], delta - DELTA_ESCAPE);
}

static inline void put_payload(struct text *out, const uint8_t *payload, size_t size)
{
	enum {
		HALF = sizeof(uint32_t)
	};

	if (size < HALF || size > 2 * HALF) {
		put_varint(out, size);
		text_append(out, payload, size);
		return;
	}

	/* Most are one number, which is not worth a call of memcpy. */
	char *to = text_reserve(out, 1 + size);

	out->length += 1 + size;
	*to++ = (char)size;
	memcpy(to, payload, HALF);
	memcpy(to + size - HALF, payload + size - HALF, HALF);
}

static size_t stored_payload_size(const struct event *event)
{
	bool has_weights = event->kind == EVENT_EXIT && (event->flags & EVENT_WEIGHTED);

	return event->payload_size + (has_weights ? sizeof(struct weights) : 0);
}

static void append_any(struct encoder *encoder, const struct event *event)
{
	uint64_t tick = MIN(event->time, MAX_TIME) / TRACE_CLOCK_STEP;

	if (event->kind == EVENT_EXIT && !encoder->stack.count)
		return;
	tick = MAX(tick, encoder->tick);
	if (!encoder->chunk.event_count)
		begin_chunk(encoder, tick);
	put_delta(encoder, tick - encoder->tick);
	encoder->tick = tick;

	uint16_t code = apply(encoder, event);
	size_t payload_size = stored_payload_size(event);
	if (payload_size) {
		code |= CODE_HAS_PAYLOAD;
		put_payload(&encoder->columns[COLUMN_PAYLOADS], event->payload, payload_size);
	}
	text_append(&encoder->columns[COLUMN_CODES], &code, sizeof(code));
	encoder->chunk.event_count++;
}

/* `payload_size`, `kind` and `flags` in one load. */
static inline uint32_t shape_of(const struct event *event)
{
	uint32_t shape;

	_Static_assert(offsetof(struct event, flags) == offsetof(struct event, payload_size) + 3,
		       "the three fields lie together");
	memcpy(&shape, (const char *)event + offsetof(struct event, payload_size), sizeof(shape));
	return shape;
}

/* Divides by multiplying with the inverse of 5. What is no multiple of the step comes out huge. */
static inline uint64_t whole_ticks(uint64_t ns)
{
	_Static_assert(TRACE_CLOCK_STEP == 2 * 5, "the step's factors are built in");
	uint64_t product = ns * UINT64_C(0xcccccccccccccccd);

	return product >> 1 | product << 63;
}

/* The effect of a run of events on the stack: `kept` calls stay, and these entries follow. */
static void update_stack(struct encoder *encoder, size_t kept, const struct event *const *entries,
			 size_t entry_count)
{
	encoder->stack.count = kept;
	encoder->unchanged_depth = MIN(encoder->unchanged_depth, kept);
	for (size_t i = 0; i < entry_count; i++)
		*vector_add(&encoder->stack) = (struct open_call){
			entries[i]->time / TRACE_CLOCK_STEP, entries[i]->function, 0};
}

/*
 * Takes up to MAX_RUN entries and exits that need no escape, until the first other event. The
 * recorder must keep up with the program, so the stack hears only of the calls that stay open.
 */
static ALWAYS_INLINE size_t append_plain(struct encoder *encoder, const struct event *events,
					 size_t count, bool with_payloads)
{
	const uint32_t plain_entry = shape_of(&(struct event){.kind = EVENT_ENTRY});
	const uint32_t plain_exit = shape_of(&(struct event){.kind = EVENT_EXIT});
	const uint32_t ignored = shape_of(&(struct event){.payload_size = -with_payloads});
	struct text *payloads = &encoder->columns[COLUMN_PAYLOADS];
	char *codes = text_reserve(&encoder->columns[COLUMN_CODES], count * sizeof(uint16_t));
	char *deltas = text_reserve(&encoder->columns[COLUMN_DELTAS], count);
	const struct event *entries[MAX_RUN];
	size_t entry_count = 0;
	size_t old_depth = encoder->stack.count;
	uint64_t time = encoder->tick * TRACE_CLOCK_STEP;
	size_t done = 0;

	for (const struct event *event = events; done < count; done++, event++) {
		uint64_t delta = whole_ticks(event->time - time);
		uint32_t shape = shape_of(event) & ~ignored;
		uint16_t code = CODE_EXIT;

		if (UNLIKELY(delta >= DELTA_ESCAPE))
			break;
		if (with_payloads && UNLIKELY(payloads->length >= PAYLOAD_BYTES_PER_CHUNK))
			break;
		if (shape == plain_entry) {
			if (UNLIKELY(event->function >= CODE_ESCAPE - 1))
				break;
			code = event->function + 1;
			entries[entry_count++] = event;
		} else if (UNLIKELY(shape != plain_exit)) {
			break;
		} else if (LIKELY(entry_count)) {
			entry_count--;
		} else if (old_depth) {
			old_depth--;
		} else {
			break;
		}
		if (with_payloads && event->payload_size) {
			code |= CODE_HAS_PAYLOAD;
			put_payload(payloads, event->payload, event->payload_size);
		}
		time = event->time;
		memcpy(codes + done * sizeof(code), &code, sizeof(code));
		deltas[done] = (char)delta;
	}
	update_stack(encoder, old_depth, entries, entry_count);
	encoder->columns[COLUMN_CODES].length += done * sizeof(uint16_t);
	encoder->columns[COLUMN_DELTAS].length += done;
	encoder->chunk.event_count += done;
	encoder->tick = time / TRACE_CLOCK_STEP;
	return done;
}

/* A loop that calls nothing keeps its state in registers. */
static NOT_INLINED size_t append_bare(struct encoder *encoder, const struct event *events,
				      size_t count)
{
	return append_plain(encoder, events, count, false);
}

size_t encoder_append(struct encoder *encoder, const struct event *events, size_t count)
{
	size_t done = 0;

	while (done < count && !encoder_is_full(encoder)) {
		append_any(encoder, &events[done++]);

		size_t room = CHUNK_MAX_EVENTS - encoder->chunk.event_count;
		size_t most = MIN(MIN(count - done, room), MAX_RUN);

		if (!encoder->chunk.event_count || encoder->is_suspended)
			continue;
		if (encoder->columns[COLUMN_PAYLOADS].length)
			done += append_plain(encoder, events + done, most, true);
		else
			done += append_bare(encoder, events + done, most);
	}
	return done;
}
