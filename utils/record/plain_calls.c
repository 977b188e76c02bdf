#include "utils/record/plain_calls.h"

/* No fiber's stack is so small, so a callee this near to its caller is on the same one. */
#define PLAIN_GAP 2048
/* The most tail calls that one exit may end here. */
#define LONGEST_CHAIN 8
#define FRAMES_AHEAD 16
/* The words were last written by another core. */
#define PREFETCH_WORDS 64

/* All of this stays in registers. `with_values` is a constant, so that others do not pay for it. */
struct run {
	const struct call_kind *kinds;
	struct functions *functions;
	const struct frame *bottom; /* it is never popped here */
	const struct frame *roof;
	struct frame *top;
	struct event *event;
	struct clock_base clock_base;
	uint64_t time;
	uint32_t thread;
	bool with_values;
	uint8_t *payload;
	size_t payload_size;
};

static ALWAYS_INLINE void add_event(struct run *run, enum event_kind kind, bool has_values)
{
	struct event *event = run->event++;

	*event = (struct event){
		.time = run->time,
		.function = run->top->function,
		.thread = run->thread,
		.kind = kind,
	};
	if (!run->with_values || !has_values)
		return;
	if (UNLIKELY(run->top->flags & KIND_NAMES_SYMBOLS))
		functions_map_symbols(run->functions, event->function, kind, run->payload,
				      run->payload_size);
	event->payload = run->payload;
	event->payload_size = run->payload_size;
	run->payload += run->payload_size;
}

static ALWAYS_INLINE void set_time(struct run *run, uint64_t word)
{
	run->time = MAX(time_of_word(&run->clock_base, word), run->time);
}

/* An instrumented library's own entry, and a chain that comes round again, need the builder. */
static ALWAYS_INLINE bool is_plain_tail_call(const struct run *run, const struct call_kind *kind,
					     uint64_t slot)
{
	const struct frame *frame = run->top;

	if ((kind->flags & (UNUSUAL_ENTRY | CALL_PAIRED)) != CALL_TAIL || frame->slot != slot ||
	    frame->flags & CALL_LIBRARY)
		return false;
	for (; frame->slot == slot; frame--) {
		if (frame->function == kind->function || frame == run->bottom)
			return false;
	}
	return true;
}

static ALWAYS_INLINE bool take_entry(struct run *run, uint64_t word, uint64_t slot)
{
	const struct call_kind *kind = &run->kinds[word_definition(word)];
	struct frame *parent = run->top;

	if (UNLIKELY(kind->plain_caller != parent->body || parent->slot - slot - 1 >= PLAIN_GAP) &&
	    !is_plain_tail_call(run, kind, slot))
		return false;
	if (UNLIKELY(parent == run->roof))
		return false;
	*++run->top = frame_of_kind(kind, word_definition(word), slot, parent->segment);
	set_time(run, word);
	add_event(run, EVENT_ENTRY, kind->flags & CALL_ARGUMENTS);
	return true;
}

/* The number of calls that this exit ends, or 0 if it is not that of a plain chain. */
static ALWAYS_INLINE size_t chain_length(const struct run *run, uint64_t word, uint64_t slot)
{
	const struct frame *frame = run->top;

	if (frame->definition != word_definition(word) || frame->slot != slot ||
	    (frame->flags & UNUSUAL_EXIT) != CALL_TAIL || frame - run->bottom < 2)
		return 0;
	for (frame--; frame->slot == slot && !(frame->flags & CALL_CHAINS); frame--) {
		if (frame == run->bottom || run->top - frame == LONGEST_CHAIN)
			return 0;
	}
	return run->top - frame;
}

/* Returns the number of calls that ended. */
static ALWAYS_INLINE size_t take_exit(struct run *run, uint64_t word, uint64_t slot)
{
	size_t count = 1;

	if (UNLIKELY(run->top->plain_exit != word_definition(word) || run->top->slot != slot ||
		     run->top == run->bottom)) {
		count = chain_length(run, word, slot);
		if (!count)
			return 0;
	}
	set_time(run, word);
	add_event(run, EVENT_EXIT, run->top->flags & CALL_RETVAL);
	run->top--;
	for (size_t i = 1; UNLIKELY(i < count); i++) {
		add_event(run, EVENT_EXIT, false);
		run->top--;
	}
	return count;
}

/* For a word whose lap bit is 0 if it is of this lap. */
static ALWAYS_INLINE bool is_new(uint64_t word, unsigned int kind)
{
	return (word & WORD_KIND_AND_LAP) == kind << WORD_KIND_SHIFT;
}

/* Takes up to `limit` words and makes no more events, but for one chain. Returns the words taken.
 */
static ALWAYS_INLINE size_t take_words(struct run *run, const struct ring_cursor *cursor,
				       size_t limit)
{
	const uint64_t *first = cursor->words + (cursor->position & (cursor->size - 1));
	const uint64_t *end = first + limit;
	const uint64_t *untaken = first; /* a payload is taken only with its call */
	const uint64_t slot_base = cursor->slot_base;
	const uint64_t lap = lap_bit(cursor->position, cursor->size);
	const uint64_t *next = first;

	for (; next < end; next++) {
		uint64_t word = LOAD(*next) ^ lap;
		uint64_t slot = slot_base + word_slot_offset(word);

		__builtin_prefetch(next + PREFETCH_WORDS);
		if (is_new(word, WORD_ENTRY)) {
			if (!take_entry(run, word, slot))
				break;
		} else if (is_new(word, WORD_EXIT)) {
			size_t count = take_exit(run, word, slot);

			if (UNLIKELY(count != 1)) {
				if (!count)
					break;
				end -= count - 1;
			}
		} else if (run->with_values && is_new(word, WORD_PAYLOAD)) {
			run->payload_size = add_payload_word(run->payload, run->payload_size, word);
			continue;
		} else {
			break;
		}
		run->payload_size = 0;
		untaken = next + 1;
	}
	return (run->with_values ? untaken : next) - first;
}

/* True if there may be more. */
static ALWAYS_INLINE bool read_batch(struct workshop *shop, struct task *task, size_t limit,
				     bool with_values)
{
	struct outlet *outlet = &shop->outlet;
	struct stack *stack = task->stack;
	struct run run = {
		.kinds = shop->kinds.all,
		.functions = shop->kinds.functions,
		.bottom = stack->frames.items,
		.roof = stack->frames.items + stack->frames.capacity - 1,
		.top = vector_last(&stack->frames),
		.event = outlet->events + outlet->count,
		.clock_base = task->cursor.clock_base,
		.time = MAX(task->cursor.time, stack->last_time),
		.thread = task->thread,
		.with_values = with_values,
		.payload = outlet->payloads + outlet->payload_used,
	};
	size_t taken = take_words(&run, &task->cursor, limit);

	if (!taken)
		return false;
	outlet->count = run.event - outlet->events;
	outlet->payload_used = run.payload - outlet->payloads;
	outlet->last_may_change =
		run.event[-1].kind == EVENT_ENTRY && run.top->flags & CALL_LIBRARY;
	stack->frames.count = run.top - run.bottom + 1;
	stack->last_time = run.time;
	task->cursor.time = run.time;
	task->cursor.position += taken;
	return taken == limit || outlet->count + 2 * LONGEST_CHAIN >= OUTLET_EVENTS;
}

/* Returns the number of words that the next batch may take. */
static size_t make_room(struct outlet *outlet, const struct task *task, uint64_t end)
{
	const struct ring_cursor *cursor = &task->cursor;
	struct stack *stack = task->stack;
	size_t before_wrap = cursor->size - (cursor->position & (cursor->size - 1));

	if (outlet->count + 2 * LONGEST_CHAIN >= OUTLET_EVENTS)
		outlet_flush(outlet);
	outlet_select(outlet, &stack->stream);
	vector_reserve(&stack->frames, stack->frames.count + FRAMES_AHEAD);
	return MIN(MIN(end - cursor->position, before_wrap),
		   OUTLET_EVENTS - LONGEST_CHAIN - outlet->count);
}

static NOT_INLINED void read_with_values(struct workshop *shop, struct task *task, uint64_t end)
{
	while (read_batch(shop, task, make_room(&shop->outlet, task, end), true))
		continue;
}

void read_plain_calls(struct workshop *shop, struct task *task, uint64_t end)
{
	if (!stack_top(task->stack) || task->cursor.waited || task->cursor.lost_calls)
		return;
	if (task->cursor.payload.length) {
		read_with_values(shop, task, end);
		return;
	}
	while (read_batch(shop, task, make_room(&shop->outlet, task, end), false))
		continue;
}
