#include "utils/record/ring_reader.h"

#include "utils/record/builder.h"
#include "utils/record/forks.h"

/* Requests and other rings get their turn after this many words. */
#define WORDS_IN_A_TURN 8192
/* No fiber's stack is so small, so a callee this near to its caller is on the same one. */
#define PLAIN_GAP 2048

void ring_cursor_init(struct ring_cursor *cursor, struct arena *arena, uint32_t ring)
{
	*cursor = (struct ring_cursor){
		.ring = &arena->session->rings[ring],
		.words = arena_ring_words(arena, ring),
		.size = ring_size(&arena->settings, ring),
	};
	cursor->position = MAX(cursor->ring->tail, cursor->size);
}

static void set_clock_base(struct ring_cursor *cursor, const struct tick_clock *clock,
			   uint64_t ticks)
{
	uint64_t ns = tick_clock_time(clock, ticks);

	cursor->base_time = ns - ns % TRACE_CLOCK_STEP;
	cursor->base_fraction = ((ns % TRACE_CLOCK_STEP) << CLOCK_SCALE_BITS) / TRACE_CLOCK_STEP;
	cursor->step_scale = clock->scale / TRACE_CLOCK_STEP;
}

static inline uint64_t time_of(const struct ring_cursor *cursor, uint64_t word)
{
	uint64_t steps = cursor->base_fraction + word_clock_offset(word) * cursor->step_scale;
	uint64_t time = cursor->base_time + (steps >> CLOCK_SCALE_BITS) * TRACE_CLOCK_STEP;

	return MAX(time, cursor->time);
}

/* Adds the word's bytes to a payload of this size, with room for 8 more, and returns its new size.
 */
static inline size_t add_payload_word(uint8_t *payload, size_t size, uint64_t word)
{
	uint64_t bytes = word_bytes(word);

	size = word & PAYLOAD_FIRST_BIT ? 0 : size;
	memcpy(payload + size, &bytes, sizeof(bytes));
	return MIN(size + word_byte_count(word), UINT16_MAX);
}

/*
 * The common case: a call from the innermost function, or its return. It stays above the outermost
 * frame, and stops at the first record of any other sort. True if only the limit stopped it.
 * `with_values` is a constant, so that calls without values do not pay for those with.
 */
static inline __attribute__((always_inline)) bool
read_plain_calls(struct workshop *shop, struct task *task, size_t limit, bool with_values)
{
	struct ring_cursor cursor = task->cursor;
	struct stack *stack = task->stack;
	const struct call_kind *kinds = shop->kinds.all;
	const uint64_t *words = cursor.words + (cursor.position & (cursor.size - 1));
	const uint64_t lap = lap_bit(cursor.position, cursor.size);
	const struct frame *bottom = stack->frames.items;
	struct frame *top = stack_top(stack);
	struct event *events = shop->outlet.events + shop->outlet.count;
	const uint32_t thread = task->thread;
	size_t count = 0;
	size_t seen = 0;
	size_t taken = 0; /* a payload is taken only with its call */
	uint8_t *payload = shop->outlet.payloads + shop->outlet.payload_used;
	size_t payload_size = 0;

	cursor.time = MAX(cursor.time, stack->last_time);
	for (; seen < limit; seen++) {
		uint64_t word = LOAD(words[seen]);
		uint64_t slot = cursor.slot_base + word_slot_offset(word);
		uint32_t id = word_definition(word);
		uint32_t function = top->function;
		uint32_t has_values = top->flags & CALL_RETVAL;
		uint8_t event_kind = EVENT_EXIT;

		if ((word & 1) != lap)
			break;
		if (with_values && word_kind(word) == WORD_PAYLOAD) {
			payload_size = add_payload_word(payload, payload_size, word);
			continue;
		}
		if (word_kind(word) == WORD_ENTRY) {
			const struct call_kind *kind = &kinds[id];

			if (kind->plain_caller != top->body || top->slot - slot - 1 >= PLAIN_GAP)
				break;
			function = kind->function;
			has_values = kind->flags & CALL_ARGUMENTS;
			event_kind = EVENT_ENTRY;
			top[1] =
				(struct frame){slot,       id,           kind->plain_exit, function,
					       kind->body, top->segment, kind->flags};
			top++;
		} else if (word_kind(word) == WORD_EXIT && top->plain_exit == id &&
			   top->slot == slot && top != bottom) {
			top--;
		} else {
			break;
		}
		cursor.time = time_of(&cursor, word);
		events[count] = (struct event){.time = cursor.time,
					       .function = function,
					       .thread = thread,
					       .kind = event_kind};
		if (with_values && has_values) {
			functions_map_symbols(shop->kinds.functions, function, event_kind, payload,
					      payload_size);
			events[count].payload = payload;
			events[count].payload_size = payload_size;
			payload += payload_size;
		}
		payload_size = 0;
		count++;
		taken = seen + 1;
	}
	if (!count)
		return false;
	shop->outlet.count += count;
	shop->outlet.payload_used = payload - shop->outlet.payloads;
	shop->outlet.last_may_change =
		events[count - 1].kind == EVENT_ENTRY && top->flags & CALL_LIBRARY;
	stack->frames.count = top - bottom + 1;
	stack->last_time = cursor.time;
	task->cursor.time = cursor.time;
	task->cursor.position += taken;
	return seen == limit;
}

static void read_plain_run(struct workshop *shop, struct task *task, uint64_t end)
{
	const struct ring_cursor *cursor = &task->cursor;
	struct stack *stack = task->stack;
	bool with_values = cursor->payload.length;
	size_t limit;

	if (!stack_top(stack) || cursor->waited || cursor->lost_calls)
		return;
	do {
		outlet_select(&shop->outlet, &stack->stream);
		/* The frames grow by doubling, so a shallow stack stays small. */
		vector_reserve(&stack->frames, stack->frames.count + (with_values ? 128 : 16));
		limit = MIN(end - cursor->position,
			    cursor->size - (cursor->position & (cursor->size - 1)));
		limit = MIN(limit, OUTLET_EVENTS - shop->outlet.count);
		limit = MIN(limit, stack->frames.capacity - stack->frames.count);
	} while (with_values ? read_plain_calls(shop, task, limit, true)
			     : read_plain_calls(shop, task, limit, false));
}

static void take_payload(struct ring_cursor *cursor, uint64_t word)
{
	struct text *payload = &cursor->payload;

	text_reserve(payload, sizeof(word));
	payload->length = add_payload_word((uint8_t *)payload->data, payload->length, word);
}

static void take_note(struct workshop *shop, struct task *task, uint64_t word)
{
	if (word_detail(word) == NOTE_WAIT) {
		uint64_t duration = tick_clock_duration(&shop->clock, word_value(word));

		task->cursor.waited += duration;
		shop->status.waits++;
		shop->status.wait_time += duration;
	} else if (word_detail(word) == NOTE_FORK) {
		forks_remember(shop, word_value(word), task->stack);
	} else if (word_detail(word) == NOTE_GAP) {
		task->cursor.lost_calls++;
	} else if (!survey_take_note(&task->survey, word)) {
		shop->status.losses[LOSS_BAD_RECORDS]++;
	}
}

static void mark_interruptions(struct workshop *shop, struct task *task, uint64_t time)
{
	struct ring_cursor *cursor = &task->cursor;

	task_run_stack(shop, task, task->stack ?: task->home, time);
	if (cursor->lost_calls)
		stack_mark(task->stack, &shop->outlet, MARK_GAP, 2 * cursor->lost_calls, time);
	if (cursor->waited)
		stack_mark(task->stack, &shop->outlet, MARK_WAIT, cursor->waited, time);
	cursor->lost_calls = 0;
	cursor->waited = 0;
}

static void attach_payload(struct workshop *shop, struct task *task, struct call_record *record,
			   enum event_kind event_kind)
{
	struct text *payload = &task->cursor.payload;

	/* A record that had to wait for other threads comes by a second time. */
	if (!task->others_are_read)
		functions_map_symbols(shop->kinds.functions, record->kind->function, event_kind,
				      (uint8_t *)payload->data, payload->length);
	record->moment.payload = (const uint8_t *)payload->data;
	record->moment.payload_size = payload->length;
}

static bool take_call(struct workshop *shop, struct task *task, uint64_t word, uint64_t time)
{
	struct call_record record = {
		.definition = word_definition(word),
		.kind = call_kinds_resolve(&shop->kinds, word_definition(word)),
		.slot = task->cursor.slot_base + word_slot_offset(word),
		.moment.time = time,
	};
	bool is_entry = word_kind(word) == WORD_ENTRY;

	if (!record.kind) {
		shop->status.losses[LOSS_BAD_RECORDS]++;
		return true;
	}
	if (record.kind->flags & KIND_HIDDEN)
		return true;
	if (word_kind(word) == WORD_RELEASE) {
		build_release(task, &record);
		return true;
	}
	if (task->cursor.waited || task->cursor.lost_calls)
		mark_interruptions(shop, task, time);
	if (record.kind->flags & (is_entry ? CALL_ARGUMENTS : CALL_RETVAL))
		attach_payload(shop, task, &record, is_entry ? EVENT_ENTRY : EVENT_EXIT);
	return is_entry ? build_entry(shop, task, &record) : build_exit(shop, task, &record);
}

static void take_other(struct workshop *shop, struct task *task, uint64_t word)
{
	if (word_kind(word) == WORD_PAYLOAD)
		take_payload(&task->cursor, word);
	else if (word_kind(word) == WORD_CLOCK)
		set_clock_base(&task->cursor, &shop->clock, word_base(word));
	else if (word_kind(word) == WORD_SLOT)
		task->cursor.slot_base = word_base(word);
	else if (word_kind(word) == WORD_NOTE)
		take_note(shop, task, word);
	else
		shop->status.losses[LOSS_BAD_RECORDS]++;
}

static bool is_call(uint64_t word)
{
	return word_kind(word) >= WORD_ENTRY && word_kind(word) <= WORD_RELEASE;
}

static enum ring_result read_words(struct workshop *shop, struct task *task, uint64_t time_limit,
				   uint64_t *next_time)
{
	struct ring_cursor *cursor = &task->cursor;
	uint64_t end = cursor->position + WORDS_IN_A_TURN;

	while (cursor->position < end) {
		uint64_t word = LOAD(cursor->words[cursor->position & (cursor->size - 1)]);

		if ((word & 1) != lap_bit(cursor->position, cursor->size))
			return RING_EMPTY;
		if (!is_call(word)) {
			take_other(shop, task, word);
			cursor->position++;
			continue;
		}
		*next_time = time_of(cursor, word);
		if (*next_time > time_limit)
			return RING_AT_LIMIT;
		if (!take_call(shop, task, word, *next_time))
			return RING_NEEDS_OTHERS;
		task->others_are_read = false;
		task->survey.end = 0;
		cursor->time = *next_time;
		cursor->position++;
		if (time_limit == NO_TIME_LIMIT)
			read_plain_run(shop, task, end);
		cursor->payload.length = 0;
	}
	return RING_HAS_MORE;
}

/* A waiting owner is woken once there is room worth waking for. */
static void publish_progress(struct ring_cursor *cursor)
{
	struct ring *ring = cursor->ring;

	if (LOAD(ring->tail) == cursor->position || cursor->is_last_lap)
		return;
	EXCHANGE(ring->tail, cursor->position);
	if (!LOAD(ring->is_waiting))
		return;

	uint64_t ahead = cursor->position + cursor->size / 2;

	if ((LOAD(cursor->words[ahead & (cursor->size - 1)]) & 1) == lap_bit(ahead, cursor->size))
		return;
	EXCHANGE(ring->is_waiting, false);
	ADD(ring->progress, 1);
	wake_waiters(&ring->progress);
}

enum ring_result read_ring(struct workshop *shop, struct task *task, uint64_t time_limit,
			   uint64_t *next_time)
{
	enum ring_result result = read_words(shop, task, time_limit, next_time);

	publish_progress(&task->cursor);
	return result;
}
