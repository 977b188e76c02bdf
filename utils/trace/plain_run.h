/*
 * The decoder's inner loop. It is inlined into whoever takes its events, so that a sum over a
 * billion calls stores none of them, and works out only the fields that it reads.
 */
#pragma once

#include "utils/trace/decoder.h"

typedef void plain_event_fn(void *context, const struct event *event);

/* True if the column goes on with a whole payload whose length takes one byte. */
static inline bool has_short_payload(const struct bytes *payloads)
{
	return payloads->left && payloads->next[0] < MIN(payloads->left, 0x80);
}

/* Real programs repeat themselves, so a branch on the kind is faster here than one path for both.
 */
static ALWAYS_INLINE size_t plain_run_loop(struct decoder *decoder, size_t count, bool has_payloads,
					   plain_event_fn *take, void *context)
{
	const uint8_t *codes = decoder->columns[COLUMN_CODES].next;
	const uint8_t *deltas = decoder->columns[COLUMN_DELTAS].next;
	const uint32_t function_count = MIN(decoder->function_count, CODE_ESCAPE - 1);
	const uint32_t thread = decoder->thread;
	const uint64_t step = decoder->clock_step;
	const uint64_t end_time = decoder->end_time;
	struct bytes payloads = decoder->columns[COLUMN_PAYLOADS];
	struct running_call *top = vector_last(&decoder->stack);
	uint32_t depth = decoder_depth(decoder);
	uint64_t time = decoder->time;
	size_t done = 0;

	for (; done < count; done++) {
		struct event event = {.time = time + deltas[done] * step, .thread = thread};
		struct bytes rest = payloads;
		uint16_t code;

		memcpy(&code, codes + done * sizeof(code), sizeof(code));
		if (UNLIKELY(deltas[done] == DELTA_ESCAPE || event.time > end_time))
			break;
		if (has_payloads && (code & CODE_HAS_PAYLOAD)) {
			if (UNLIKELY(!has_short_payload(&rest)))
				break;
			code &= ~CODE_HAS_PAYLOAD;
			event.payload_size = bytes_u8(&rest);
			event.payload = bytes_take(&rest, event.payload_size);
		}
		if (code == CODE_EXIT) {
			if (UNLIKELY(top->flags))
				break;
			event.kind = EVENT_EXIT;
			event.duration = event.time - top->start;
			event.self = event.time - top->self_origin;
			event.function = top->function;
			event.depth = --depth;
			(--top)->self_origin += event.duration;
			take(context, &event);
		} else {
			if (UNLIKELY(code > function_count))
				break;
			event.kind = EVENT_ENTRY;
			event.function = code - 1;
			event.depth = depth++;
			*++top =
				(struct running_call){event.time, event.time, 0, event.function, 0};
			take(context, &event);
		}
		time = event.time;
		payloads = rest;
	}
	bytes_take(&decoder->columns[COLUMN_CODES], done * sizeof(uint16_t));
	bytes_take(&decoder->columns[COLUMN_DELTAS], done);
	decoder->columns[COLUMN_PAYLOADS] = payloads;
	decoder->stack.count = top - decoder->stack.items + 1;
	if (done)
		decoder->time = decoder->last_event_time = time;
	return done;
}

/*
 * Decodes up to `most` entries and exits that have no flags, until the first other event, and
 * returns their number. `take` should be an inline function.
 */
static ALWAYS_INLINE size_t plain_run(struct decoder *decoder, size_t most, plain_event_fn *take,
				      void *context)
{
	size_t count = MIN(most, decoder_events_left(decoder));

	if (decoder->is_suspended)
		return 0;
	vector_reserve(&decoder->stack, decoder->stack.count + count);
	/* Two copies of the loop, so that a chunk without payloads does not pay for them. */
	if (decoder->columns[COLUMN_PAYLOADS].left)
		return plain_run_loop(decoder, count, true, take, context);
	return plain_run_loop(decoder, count, false, take, context);
}
