#include "utils/record/ring_reader.h"

#include "libmcount/layout.h"
#include "utils/record/builder.h"
#include "utils/record/forks.h"
#include "utils/record/plain_calls.h"

/* Requests and other rings get their turn after this many words. */
#define WORDS_IN_A_TURN 8192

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

	cursor->clock_base.time = ns - ns % TRACE_CLOCK_STEP;
	cursor->clock_base.fraction =
		((ns % TRACE_CLOCK_STEP) << CLOCK_SCALE_BITS) / TRACE_CLOCK_STEP;
	cursor->clock_base.step_scale = clock->scale / TRACE_CLOCK_STEP;
}

static void take_payload(struct ring_cursor *cursor, uint64_t word)
{
	struct text *payload = &cursor->payload;

	text_reserve(payload, sizeof(word));
	payload->length = add_payload_word((uint8_t *)payload->data, payload->length, word);
}

/* A signal handler's calls, or another pause, may lie within the time that the runtime measured. */
static void take_pause(struct workshop *shop, struct task *task, uint64_t ticks)
{
	struct ring_cursor *cursor = &task->cursor;
	uint64_t end = MAX(cursor->clock_base.time, cursor->time);
	uint64_t duration = MIN(tick_clock_duration(&shop->clock, ticks), end - cursor->time);
	const struct frame *top = stack_top(task->stack);

	duration -= duration % TRACE_CLOCK_STEP;
	if (!duration)
		return;
	shop->status.waits++;
	shop->status.wait_time += duration;
	cursor->time = end;
	*vector_add(&cursor->pauses) = (struct pause){end, duration};
	/* An entry that the library's own hook is about to replace must stay the last event. */
	if (!top || !outlet_awaits_change(&shop->outlet, &task->stack->stream, 0))
		task_mark_pauses(shop, task);
}

static void take_note(struct workshop *shop, struct task *task, uint64_t word)
{
	if (word_detail(word) == NOTE_PAUSE) {
		take_pause(shop, task, word_value(word));
	} else if (word_detail(word) == NOTE_START_UP) {
		task->cursor.is_starting_up = true;
	} else if (word_detail(word) == NOTE_STACK_LOW) {
		task->cursor.stack_low = word_value(word);
	} else if (word_detail(word) == NOTE_STACK_HIGH) {
		space_announce_stack(task->space, (struct address_range){task->cursor.stack_low,
									 word_value(word)});
	} else if (word_detail(word) == NOTE_CHAIN) {
		task->cursor.is_chained = true;
	} else if (word_detail(word) == NOTE_FORK) {
		forks_remember(shop, word_value(word), task->stack);
	} else if (word_detail(word) == NOTE_GAP) {
		task->cursor.lost_calls++;
	} else if (!readings_take_note(&task->cursor.readings, word) &&
		   !survey_take_note(&task->survey, word)) {
		shop->status.losses[LOSS_BAD_RECORDS]++;
	}
}

static void mark_gap(struct workshop *shop, struct task *task, uint64_t time)
{
	task_mark_pauses(shop, task);
	task_run_stack(shop, task, task->stack ?: task->home, time);
	stack_mark(task->stack, &shop->outlet, MARK_GAP, 2 * task->cursor.lost_calls, time);
	task->cursor.lost_calls = 0;
}

static void attach_payload(struct workshop *shop, struct task *task, struct call_record *record,
			   enum event_kind event_kind)
{
	struct text *payload = &task->cursor.payload;

	/* A record that had to wait for other threads comes by a second time. */
	if (!task->others_are_read)
		functions_map_symbols(shop->sites.functions, record->resolved->function, event_kind,
				      (uint8_t *)payload->data, payload->length);
	record->moment.payload = (const uint8_t *)payload->data;
	record->moment.payload_size = payload->length;
}

static bool take_call(struct workshop *shop, struct task *task, uint64_t word, uint64_t time)
{
	struct ring_cursor *cursor = &task->cursor;
	struct call_record record = {
		.site = word_site(word),
		.resolved = sites_resolve(&shop->sites, word_site(word)),
		.is_chained = cursor->is_chained,
		.slot = cursor->slot_base + word_slot_offset(word),
		.moment.time = time,
		.moment.readings = readings_for(&cursor->readings, word_site(word)),
	};
	bool is_entry = word_kind(word) == WORD_ENTRY;

	if (!record.resolved || (is_entry && record.site == SITE_ANY_RETURN)) {
		shop->status.losses[LOSS_BAD_RECORDS]++;
		return true;
	}
	record.flags = record.resolved->flags;
	if (is_entry && record.flags & CALL_MAY_START_UP && cursor->is_starting_up) {
		cursor->is_starting_up = false;
		return true;
	}
	if (record.flags & CALL_HIDDEN)
		return true;
	if (cursor->lost_calls)
		mark_gap(shop, task, time);
	if (record.flags & (is_entry ? SITE_ARGUMENTS : SITE_RETVAL))
		attach_payload(shop, task, &record, is_entry ? EVENT_ENTRY : EVENT_EXIT);
	if (!is_entry)
		return build_exit(shop, task, &record);
	record.caller = sites_resolve_caller(&shop->sites, cursor->caller);
	return build_entry(shop, task, &record);
}

static void take_other(struct workshop *shop, struct task *task, uint64_t word)
{
	if (word_kind(word) == WORD_CALLER)
		task->cursor.caller = word_value(word);
	else if (word_kind(word) == WORD_TAIL)
		build_tail(task, task->cursor.slot_base + word_slot_offset(word));
	else if (word_kind(word) == WORD_PAYLOAD)
		take_payload(&task->cursor, word);
	else if (word_kind(word) == WORD_CLOCK)
		set_clock_base(&task->cursor, &shop->clock, word_base(word));
	else if (word_kind(word) == WORD_SLOT)
		task->cursor.slot_base = word_base(word);
	else
		take_note(shop, task, word);
}

static bool is_call(uint64_t word)
{
	return word_kind(word) == WORD_ENTRY || word_kind(word) == WORD_EXIT;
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
		*next_time = MAX(time_of_word(&cursor->clock_base, word), cursor->time);
		if (*next_time > time_limit)
			return RING_AT_LIMIT;
		if (!take_call(shop, task, word, *next_time))
			return RING_NEEDS_OTHERS;
		task->others_are_read = false;
		task->survey.end = 0;
		cursor->is_chained = false;
		task->cursor.readings.all.count = 0;
		cursor->time = *next_time;
		cursor->position++;
		if (time_limit == NO_TIME_LIMIT)
			read_plain_calls(shop, task, end);
		else if (time_limit >= cursor->seen_time &&
			 cursor->seen_position > cursor->position)
			read_plain_calls(shop, task, MIN(end, cursor->seen_position));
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

static bool may_switch(struct workshop *shop, uint64_t entry)
{
	const struct resolved_site *site = sites_resolve(&shop->sites, word_site(entry));

	return site && site->flags & CALL_MAY_SWITCH;
}

void ring_look_ahead(struct workshop *shop, struct ring_cursor *cursor, uint64_t time_limit)
{
	struct ring_cursor ahead = *cursor;

	cursor->switch_time = NO_TIME_LIMIT;
	for (; ahead.position < cursor->position + ahead.size; ahead.position++) {
		uint64_t word = LOAD(ahead.words[ahead.position & (ahead.size - 1)]);

		if ((word & 1) != lap_bit(ahead.position, ahead.size))
			break;
		if (word_kind(word) == WORD_CLOCK)
			set_clock_base(&ahead, &shop->clock, word_base(word));
		if (!is_call(word))
			continue;

		uint64_t time = MAX(time_of_word(&ahead.clock_base, word), ahead.time);

		if (time > time_limit)
			break;
		ahead.time = time;
		if (word_kind(word) == WORD_ENTRY && may_switch(shop, word)) {
			cursor->switch_time = time;
			break;
		}
	}
	cursor->seen_position = ahead.position;
	cursor->seen_time = ahead.time;
}
