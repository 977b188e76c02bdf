#include "utils/record/plain_calls.h"

#include "libmcount/layout.h"

/* No fiber's stack is so small, so a callee this near to its caller is on the same one. */
#define PLAIN_GAP 2048
/* The most tail calls that one exit may end here. */
#define LONGEST_CHAIN 8
#define FRAMES_AHEAD 16
/* The words were last written by another core. */
#define PREFETCH_WORDS 64

enum run_mode {
	RUN_EVENTS,
	RUN_VALUES, /* events with their payloads */
	RUN_COUNTS, /* no events */
};

/* All of this stays in registers. `mode` is a constant, so that no mode pays for another. */
struct run {
	const struct resolved_site *sites;
	const struct resolved_caller *callers;
	struct functions *functions;
	const struct frame *bottom; /* it is never popped here */
	const struct frame *roof;
	struct frame *top;
	struct event *event;
	struct clock_base clock_base;
	uint64_t time;
	uint64_t caller;
	uint32_t thread;
	enum run_mode mode;
	struct edge_counts *counts;
	uint8_t *payload;
	size_t payload_size;
};

static ALWAYS_INLINE void add_event(struct run *run, enum event_kind kind, bool has_values)
{
	if (run->mode == RUN_COUNTS) {
		if (kind == EVENT_ENTRY)
			edge_counts_add_call(run->counts, run->top[-1].function,
					     run->top->function);
		return;
	}

	struct event *event = run->event++;

	*event = (struct event){
		.time = run->time,
		.function = run->top->function,
		.thread = run->thread,
		.kind = kind,
	};
	if (run->mode != RUN_VALUES || !has_values)
		return;
	if (UNLIKELY(run->top->flags & CALL_NAMES_SYMBOLS))
		functions_map_symbols(run->functions, event->function, kind, run->payload,
				      run->payload_size);
	event->payload = run->payload;
	event->payload_size = run->payload_size;
	run->payload += run->payload_size;
}

static ALWAYS_INLINE void set_time(struct run *run, uint64_t word)
{
	if (run->mode != RUN_COUNTS)
		run->time = MAX(time_of_word(&run->clock_base, word), run->time);
}

/* An instrumented library's own entry, and a chain that comes round again, need the builder. */
static ALWAYS_INLINE bool is_plain_tail_call(const struct run *run,
					     const struct resolved_site *site, uint64_t slot)
{
	const struct frame *frame = run->top;

	if (site->flags & SITE_PAIRED || frame->slot != slot || frame->caller != run->caller ||
	    (frame->flags & (SITE_LIBRARY | CALL_JUMPED)) != CALL_JUMPED ||
	    (frame->flags & SITE_JUMPS_AWAY && frame->caller & CALLER_FOREIGN))
		return false;
	for (; frame->slot == slot; frame--) {
		if (frame->function == site->function || frame == run->bottom)
			return false;
	}
	return true;
}

/* A caller in another file is not known by its body, but the runtime has seen that it is one. */
static ALWAYS_INLINE bool is_plain_call(const struct run *run, const struct resolved_site *site,
					uint64_t slot)
{
	const struct resolved_caller *known = &run->callers[run->caller % KNOWN_CALLERS];

	return LIKELY(run->top->slot - slot - 1 < PLAIN_GAP) &&
	       (LIKELY(known->caller == run->caller && known->body == run->top->body) ||
		(run->caller >> CALLER_FOREIGN_BIT == 1 && !(site->flags & SITE_PAIRED)));
}

static ALWAYS_INLINE bool take_entry(struct run *run, uint64_t word, uint64_t slot)
{
	const struct resolved_site *site = &run->sites[word_site(word)];
	struct frame *parent = run->top;
	bool is_call = is_plain_call(run, site, slot);

	if (UNLIKELY((site->flags & (UNUSUAL_ENTRY | CALL_RESOLVED)) != CALL_RESOLVED ||
		     parent == run->roof) ||
	    (UNLIKELY(!is_call) && !is_plain_tail_call(run, site, slot)))
		return false;
	*++run->top = frame_of_site(site, word_site(word), slot, run->caller, parent->segment);
	if (UNLIKELY(!is_call)) {
		run->top->flags |= CALL_TAIL;
		run->top->plain_exit = 0;
	}
	set_time(run, word);
	add_event(run, EVENT_ENTRY, site->flags & SITE_ARGUMENTS);
	return true;
}

/* The number of calls that this exit ends, or 0 if it is not that of a plain chain. */
static ALWAYS_INLINE size_t chain_length(const struct run *run, uint64_t word, uint64_t slot)
{
	const struct frame *frame = run->top;
	bool is_own = frame->site == word_site(word) && (frame->flags & UNUSUAL_EXIT) == CALL_TAIL;

	if (frame->slot != slot ||
	    !(is_own || (word_site(word) == SITE_ANY_RETURN && ends_at_return(frame))))
		return 0;
	for (; frame->slot == slot; frame--) {
		if (frame == run->bottom || run->top - frame == LONGEST_CHAIN ||
		    frame->flags & (CALL_ROOT | SITE_PAIRED) ||
		    (frame != run->top && frame->flags & SITE_LIBRARY))
			return 0;
	}
	return run->top - frame;
}

/* A call has returned to the innermost function, and has been ended by an exit of its own. */
static ALWAYS_INLINE bool is_needless_exit(const struct run *run, uint64_t word, uint64_t slot)
{
	uint32_t flags = run->sites[word_site(word)].flags;

	return (flags & (SITE_LIBRARY | CALL_RETURNS_TWICE)) == SITE_LIBRARY &&
	       run->top->slot - slot - 1 < PLAIN_GAP;
}

/* Returns the number of calls that ended. */
static ALWAYS_INLINE size_t take_exit(struct run *run, uint64_t word, uint64_t slot)
{
	size_t count = 1;

	if (UNLIKELY(run->top->plain_exit != word_site(word) || run->top->slot != slot ||
		     run->top == run->bottom)) {
		count = chain_length(run, word, slot);
		if (!count)
			return 0;
	}
	set_time(run, word);
	add_event(run, EVENT_EXIT,
		  run->top->flags & SITE_RETVAL && run->top->site == word_site(word));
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
		if (is_new(word, WORD_CALLER)) {
			/* Its entry is there too, or else that is left to the builder. */
			run->caller = word_value(word);
			word = next + 1 < end ? LOAD(next[1]) ^ lap : word;
			if (!is_new(word, WORD_ENTRY) ||
			    !take_entry(run, word, slot_base + word_slot_offset(word)))
				break;
			next++;
		} else if (is_new(word, WORD_EXIT)) {
			size_t count = take_exit(run, word, slot);

			if (UNLIKELY(count != 1)) {
				if (!count && !is_needless_exit(run, word, slot))
					break;
				end -= count ? count - 1 : 0;
			}
		} else if (is_new(word, WORD_TAIL) && run->top->slot == slot &&
			   !(run->top->flags & SITE_PAIRED)) {
			run->top->flags |= CALL_JUMPED;
		} else if (run->mode == RUN_VALUES && is_new(word, WORD_PAYLOAD)) {
			run->payload_size = add_payload_word(run->payload, run->payload_size, word);
			continue;
		} else {
			break;
		}
		run->payload_size = 0;
		untaken = next + 1;
	}
	return (run->mode == RUN_VALUES ? untaken : next) - first;
}

/* True if there may be more. */
static ALWAYS_INLINE bool read_batch(struct workshop *shop, struct task *task, size_t limit,
				     enum run_mode mode)
{
	struct outlet *outlet = &shop->outlet;
	struct stack *stack = task->stack;
	struct run run = {
		.sites = shop->sites.all,
		.callers = shop->sites.callers,
		.functions = shop->sites.functions,
		.bottom = stack->frames.items,
		.roof = stack->frames.items + stack->frames.capacity - 1,
		.top = vector_last(&stack->frames),
		.event = outlet->events + outlet->count,
		.clock_base = task->cursor.clock_base,
		.time = MAX(task->cursor.time, stack->last_time),
		.thread = task->thread,
		.mode = mode,
		.counts = outlet->unfiltered_counts,
		.payload = outlet->payloads + outlet->payload_used,
	};
	size_t taken = take_words(&run, &task->cursor, limit);

	if (!taken)
		return false;
	if (run.event != outlet->events + outlet->count)
		outlet->last_may_change =
			run.event[-1].kind == EVENT_ENTRY && run.top->flags & SITE_LIBRARY;
	outlet->count = run.event - outlet->events;
	outlet->payload_used = run.payload - outlet->payloads;
	stack->frames.count = run.top - run.bottom + 1;
	stack->last_time = run.time;
	task->cursor.time = run.time;
	task->cursor.position += taken;
	return taken + 1 >= limit || outlet->count + 2 * LONGEST_CHAIN >= OUTLET_EVENTS;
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
	while (read_batch(shop, task, make_room(&shop->outlet, task, end), RUN_VALUES))
		continue;
}

static NOT_INLINED void read_counts(struct workshop *shop, struct task *task, uint64_t end)
{
	while (read_batch(shop, task, make_room(&shop->outlet, task, end), RUN_COUNTS))
		continue;
}

void read_plain_calls(struct workshop *shop, struct task *task, uint64_t end)
{
	if (!stack_top(task->stack) || task->cursor.pauses.count || task->cursor.lost_calls)
		return;
	if (shop->outlet.unfiltered_counts) {
		read_counts(shop, task, end);
		return;
	}
	if (task->cursor.payload.length) {
		read_with_values(shop, task, end);
		return;
	}
	while (read_batch(shop, task, make_room(&shop->outlet, task, end), RUN_EVENTS))
		continue;
}
