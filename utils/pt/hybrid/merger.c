#include "utils/pt/hybrid/merger.h"

#include "utils/pt/hybrid/twins.h"

/*
 * A signal that comes during a hook puts all of its handler's calls out of order. But if libmcount
 * lost calls, what is looked for may not be there.
 */
#define LONGEST_DOUBTFUL_SEARCH 4096

enum strand {
	STRAND_PACKETS, /* it ends when the packets say so, whether or not it has claimed a call */
	STRAND_INLINED, /* it ends with its exit hook */
	STRAND_ALONE,   /* it ends at its recorded time */
};

struct merged_call {
	uint64_t place;     /* of the call that it claimed, or 0 */
	uint64_t innermost; /* the same for it, or else for the nearest around it */
	enum strand strand;
	bool has_entry_hook_run;
};

struct merged_thread {
	struct merger *merger;
	uint32_t id;
	struct call_list unclaimed;
	VECTOR(struct merged_call) open;
	size_t open_in_packets;
	uint64_t now;
	bool is_after_gap;
	bool is_calling_library;
};

struct merger {
	struct skeleton *skeleton;
	struct twins twins;
	struct merged_thread *threads;
	size_t thread_count;
	event_fn *emit;
	void *context;
	struct text payload;
};

/* What a claim looks for. */
struct wanted {
	struct twin twin;
	uint8_t entry_flags;
	bool is_any_import;
	bool is_any_hooked;
};

struct merger *merger_create(struct skeleton *skeleton, size_t thread_count, event_fn *emit,
			     void *context)
{
	struct merger *merger = xcalloc(1, sizeof(*merger));

	merger->skeleton = skeleton;
	merger->threads = xcalloc(thread_count + 1, sizeof(*merger->threads));
	merger->thread_count = thread_count;
	merger->emit = emit;
	merger->context = context;
	twins_init(&merger->twins, skeleton->trace);
	for (uint32_t i = 0; i < thread_count; i++)
		merger->threads[i] = (struct merged_thread){.merger = merger, .id = i};
	return merger;
}

void merger_destroy(struct merger *merger)
{
	for (size_t i = 0; i < merger->thread_count; i++)
		vector_deinit(&merger->threads[i].open);
	twins_deinit(&merger->twins);
	text_deinit(&merger->payload);
	free(merger->threads);
	free(merger);
}

void merger_assign(struct merger *merger, uint32_t thread, uint32_t skeleton_thread)
{
	skeleton_join(merger->skeleton, &merger->threads[thread].unclaimed,
		      &merger->skeleton->lists[skeleton_thread]);
}

void merger_add_function(struct merger *merger, uint32_t id, const struct trace_function *function,
			 const char *module_name)
{
	twins_add(&merger->twins, id, function, module_name);
}

static struct hooked_call *call_at(const struct merged_thread *thread, uint64_t place)
{
	return skeleton_call(thread->merger->skeleton, place);
}

static struct merged_call *top_of(const struct merged_thread *thread)
{
	return thread->open.count ? vector_last(&thread->open) : NULL;
}

static uint64_t innermost_claim(const struct merged_thread *thread)
{
	return thread->open.count ? top_of(thread)->innermost : 0;
}

static void emit(struct merged_thread *thread, struct event event)
{
	thread->now = MAX(thread->now, event.time);
	event.time = thread->now;
	event.thread = thread->id;
	thread->merger->emit(thread->merger->context, &event);
}

static void enter(struct merged_thread *thread, uint64_t place, enum strand strand,
		  struct event entry)
{
	struct merged_call opened = {place, place ?: innermost_claim(thread), strand, false};

	vector_push(&thread->open, opened);
	if (place) {
		const struct hooked_call *call = call_at(thread, place);

		entry.function = call->function;
		entry.flags = call->entry_flags;
		entry.payload = call->arguments;
		entry.payload_size = call->arguments_size;
	}
	emit(thread, entry);
}

static void leave(struct merged_thread *thread, struct event exit)
{
	struct text *payload = &thread->merger->payload;
	uint64_t place = thread->open.items[--thread->open.count].place;

	if (place) {
		const struct hooked_call *call = call_at(thread, place);
		struct weights weights = exit.payload ? event_weights(&exit) : (struct weights){0};

		payload->length = 0;
		text_append(payload, call_at(thread, call->result), call->result_size);
		text_append(payload, &weights, sizeof(weights));
		exit.function = call->function;
		exit.payload = (const uint8_t *)payload->data;
		exit.payload_size = call->result_size;
	}
	emit(thread, exit);
}

/* For a call that the packets do not show. It ends as it was recorded, but no later than this. */
static void leave_unseen(struct merged_thread *thread, uint64_t latest)
{
	const struct hooked_call *call = call_at(thread, top_of(thread)->place);

	leave(thread, (struct event){.kind = EVENT_EXIT,
				     .time = MIN(call->exit_time, latest),
				     .flags = call->exit_flags});
}

/* An inlined call is ended by time only if the time is a recorded one, like its own. */
static void leave_ended(struct merged_thread *thread, uint64_t time, enum strand least,
			uint64_t latest)
{
	for (const struct merged_call *top; (top = top_of(thread)) && top->strand >= least &&
					    call_at(thread, top->place)->exit_time <= time;)
		leave_unseen(thread, latest);
}

static uint64_t unlink_call(const struct merged_thread *thread, uint64_t *link)
{
	uint64_t place = *link;

	*link = call_at(thread, place)->next;
	return place;
}

static void enter_alone(struct merged_thread *thread, uint64_t place, uint64_t latest)
{
	uint64_t time = call_at(thread, place)->entry_time;

	leave_ended(thread, time, STRAND_INLINED, latest);
	enter(thread, place, STRAND_ALONE,
	      (struct event){.kind = EVENT_ENTRY, .time = MIN(time, latest)});
}

/* The packets show nothing of the calls that began before this time. */
static void fill_hole(struct merged_thread *thread, uint64_t end)
{
	uint64_t *first = &thread->unclaimed.first;

	while (*first && call_at(thread, *first)->entry_time < end)
		enter_alone(thread, unlink_call(thread, first), end);
	leave_ended(thread, end, STRAND_INLINED, end);
}

static struct twin twin_of(const struct merged_thread *thread, uint32_t function)
{
	return thread->merger->twins.by_function.items[function];
}

static bool is_same(uint32_t id, uint32_t other)
{
	return id != NO_ID && id == other;
}

/* What does not know its function can take only the next call inside the innermost claim. */
static bool fits(const struct merged_thread *thread, uint64_t place, const struct wanted *wanted,
		 bool is_next)
{
	const struct hooked_call *call = call_at(thread, place);
	struct twin own = twin_of(thread, call->function);

	if (call->entry_flags != wanted->entry_flags)
		return false;
	if (is_same(own.hooked, wanted->twin.hooked) ||
	    is_same(own.imported, wanted->twin.imported))
		return true;
	return is_next && (own.imported != NO_ID ? wanted->is_any_import : wanted->is_any_hooked);
}

/* The link that leads to the call, or NULL. */
static uint64_t *search(struct merged_thread *thread, const struct wanted *wanted, uint64_t time)
{
	bool knows_function = wanted->twin.hooked != NO_ID || wanted->twin.imported != NO_ID;
	bool takes_next = wanted->is_any_import || wanted->is_any_hooked;
	bool has_losses = thread->merger->skeleton->trace->status.losses[LOSS_CALLS];
	size_t left = has_losses ? LONGEST_DOUBTFUL_SEARCH : SIZE_MAX;
	uint64_t *link = &thread->unclaimed.first;

	for (; left && *link && (knows_function || takes_next); left--) {
		struct hooked_call *call = call_at(thread, *link);
		bool is_inside = *link > innermost_claim(thread) && !call->entry_flags;

		if (fits(thread, *link, wanted, takes_next && is_inside))
			return link;
		takes_next &= !is_inside || call->exit_time < time;
		link = &call->next;
	}
	return NULL;
}

/* Those that a claim has passed, and that are over, have no match in the packets. */
static void release_passed(struct merged_thread *thread, uint64_t claimed, uint64_t time)
{
	for (uint64_t *link = &thread->unclaimed.first; *link && *link < claimed;) {
		struct hooked_call *call = call_at(thread, *link);

		if (call->entry_flags & EVENT_INHERITED)
			unlink_call(thread, link);
		else if (call->exit_time < time)
			enter_alone(thread, unlink_call(thread, link), time);
		else
			link = &call->next;
	}
}

/* The place of the call, or 0. */
static uint64_t claim(struct merged_thread *thread, const struct wanted *wanted, uint64_t time)
{
	uint64_t *link = search(thread, wanted, time);

	if (!link)
		return 0;

	uint64_t place = unlink_call(thread, link);

	release_passed(thread, place, time);
	leave_ended(thread, time, STRAND_ALONE, time);
	leave_ended(thread, call_at(thread, place)->entry_time, STRAND_INLINED, time);
	return place;
}

/* After a hole, the packets may go on in a call that stands alone so far. */
static bool adopt(struct merged_thread *thread, const struct event *entry)
{
	struct twin twin = twin_of(thread, entry->function);

	for (size_t depth = thread->open.count; depth; depth--) {
		struct merged_call *open = &thread->open.items[depth - 1];

		if (open->strand != STRAND_ALONE)
			break;

		struct twin own = twin_of(thread, call_at(thread, open->place)->function);
		bool is_midway = entry->flags & (EVENT_EARLIER | EVENT_INHERITED);

		if (is_same(own.imported, twin.imported) ||
		    (is_midway && is_same(own.hooked, twin.hooked))) {
			while (thread->open.count > depth)
				leave_unseen(thread, entry->time);
			open->strand = STRAND_PACKETS;
			open->has_entry_hook_run = true;
			return true;
		}
		if (!is_midway)
			break;
	}
	return false;
}

static void take_entry(struct merged_thread *thread, const struct event *entry)
{
	bool is_earlier = entry->flags & EVENT_EARLIER;
	bool is_inherited = (entry->flags & EVENT_INHERITED) && !is_earlier;
	bool ends_hole = (thread->is_after_gap || !thread->open_in_packets) && !is_inherited;
	struct wanted wanted = {
		.twin = twin_of(thread, entry->function),
		.entry_flags = entry->flags & EVENT_INHERITED,
		.is_any_import = thread->is_calling_library,
	};

	if (ends_hole)
		fill_hole(thread, entry->time);
	leave_ended(thread, entry->time, STRAND_ALONE, entry->time);
	thread->is_after_gap = false;
	thread->is_calling_library = false;
	thread->open_in_packets++;
	if ((ends_hole || is_earlier) && !wanted.is_any_import && adopt(thread, entry))
		return;
	/* A library calls its own functions too, and libmcount does not see that. */
	if (!is_inherited)
		wanted.twin.imported = NO_ID;
	enter(thread, is_earlier ? 0 : claim(thread, &wanted, entry->time), STRAND_PACKETS, *entry);
}

static void take_exit(struct merged_thread *thread, struct event exit)
{
	const struct merged_call *ending = top_of(thread);

	while (ending->strand != STRAND_PACKETS)
		ending--;

	size_t depth = ending - thread->open.items + 1;

	if (thread->is_after_gap && ending->place) {
		const struct hooked_call *call = call_at(thread, ending->place);

		exit.time = MIN(exit.time, call->exit_time);
		exit.flags = (exit.flags & EVENT_WEIGHTED) | call->exit_flags;
		fill_hole(thread, exit.time);
	} else if (thread->is_after_gap && (exit.flags & EVENT_ESTIMATED)) {
		exit.time = thread->now;
	}
	while (thread->open.count > depth)
		leave_unseen(thread, exit.time);
	thread->open_in_packets--;
	leave(thread, exit);
}

void merger_take(struct merger *merger, const struct event *event)
{
	struct merged_thread *thread = &merger->threads[event->thread];

	if (event->kind == EVENT_ENTRY) {
		take_entry(thread, event);
	} else if (event->kind == EVENT_EXIT) {
		take_exit(thread, *event);
	} else {
		thread->is_after_gap |= event->kind == EVENT_MARK && event->function == MARK_GAP;
		emit(thread, *event);
	}
}

/* For a hook that has no call of its own in the packets. */
static bool enter_unseen(struct merged_thread *thread, struct wanted wanted, uint64_t time)
{
	wanted.twin = (struct twin){NO_ID, NO_ID};

	uint64_t place = thread->is_after_gap ? 0 : claim(thread, &wanted, time);

	if (place)
		enter(thread, place, STRAND_INLINED,
		      (struct event){.kind = EVENT_ENTRY, .time = time});
	return place;
}

void merger_notice(struct merger *merger, uint32_t id, enum hook_notice notice, uint64_t time)
{
	struct merged_thread *thread = &merger->threads[id];
	struct merged_call *top = top_of(thread);
	struct event exit = {.kind = EVENT_EXIT, .time = time};

	switch (notice) {
	case NOTICE_LIBRARY_CALL:
		thread->is_calling_library = true;
		break;
	case NOTICE_HIDDEN_LIBRARY_CALL:
		if (enter_unseen(thread, (struct wanted){.is_any_import = true}, time))
			leave(thread, exit);
		break;
	case NOTICE_PAIRED_ENTRY:
		if (top && top->place && top->strand == STRAND_PACKETS && !top->has_entry_hook_run)
			top->has_entry_hook_run = true;
		else
			enter_unseen(thread, (struct wanted){.is_any_hooked = true}, time);
		break;
	case NOTICE_PAIRED_EXIT:
		if (top && top->strand == STRAND_INLINED)
			leave(thread, exit);
		break;
	}
}

uint64_t merger_finish(struct merger *merger, uint32_t thread)
{
	fill_hole(&merger->threads[thread], UINT64_MAX);
	return merger->threads[thread].now;
}
