#include "utils/kernel/weaver.h"

#include "utils/trace/writer.h"

/* Consecutive events of a lane, from leaving the program's code to coming back. */
struct episode {
	struct kernel_event *events;
	size_t count;
	bool is_whole;  /* its last event ends it */
	bool is_broken; /* its end was lost, and another has begun */
};

struct weaving {
	struct weaver *weaver;
	struct lane *lane;
	const struct seam *seam;
	const struct kernel_event *departure; /* while the thread is off the CPU */
	bool is_own;                          /* in the kernel on ftr's behalf */
};

static void clear(struct weaver *weaver)
{
	while (weaver->texts.count)
		free(weaver->texts.items[--weaver->texts.count]);
	weaver->events.count = 0;
}

void weaver_deinit(struct weaver *weaver)
{
	string_vector_deinit(&weaver->texts);
	vector_deinit(&weaver->events);
	vector_deinit(&weaver->calls);
}

static bool is_departure(const struct kernel_event *event)
{
	return event->kind == KERNEL_BLOCKED || event->kind == KERNEL_PREEMPTED;
}

static bool is_syscall(const struct kernel_event *event)
{
	return event->kind == KERNEL_SYSCALL || event->kind == KERNEL_OWN_SYSCALL;
}

static bool ends(const struct kernel_event *first, const struct kernel_event *event)
{
	if (is_departure(first))
		return event->kind == KERNEL_RUNNING;
	if (is_syscall(first))
		return event->kind == KERNEL_SYSCALL_END;
	if (first->kind == KERNEL_CALL)
		return event->kind == KERNEL_RETURN && event->depth <= first->depth;
	return true;
}

static bool breaks(const struct kernel_event *first, const struct kernel_event *event)
{
	if (event->kind == KERNEL_GAP)
		return true;
	if (is_departure(first))
		return is_departure(event) || is_syscall(event);
	return is_syscall(event) || (first->kind == KERNEL_CALL && event->kind == KERNEL_CALL &&
				     event->depth <= first->depth);
}

/* It looks no further than this time. */
static struct episode find_episode(struct kernel_event *events, size_t count, uint64_t limit)
{
	struct episode episode = {events, 1, ends(events, events), false};

	while (!episode.is_whole && episode.count < count && events[episode.count].time <= limit) {
		episode.is_broken = breaks(events, &events[episode.count]);
		if (episode.is_broken)
			break;
		episode.is_whole = ends(events, &events[episode.count++]);
	}
	return episode;
}

static bool belongs_before(const struct episode *episode, const struct seam *seam)
{
	uint64_t start = episode->events[0].time;
	uint64_t end = episode->events[episode->count - 1].time;

	if (seam->kind != SEAM_BEFORE_EVENT)
		return seam->kind == SEAM_AT_END || episode->is_whole || episode->is_broken;
	if (episode->is_whole)
		return start + (end - start) / 2 <= seam->time;
	return start + CLOCK_DISAGREEMENT < seam->time;
}

/* The seam's time, or the start of the pause that ends then. */
static uint64_t end_of_room(const struct seam *seam)
{
	return seam->time - MIN(seam->waited, seam->time);
}

static struct event *add(struct weaving *weaving, enum event_kind kind, uint32_t function,
			 uint64_t time)
{
	struct lane *lane = weaving->lane;
	struct event *event = vector_add(&weaving->weaver->events);

	/* The scheduler runs some functions between its two records. They are moved out. */
	if (weaving->departure)
		time = weaving->departure->time;
	time = MIN(time, end_of_room(weaving->seam));
	lane->last_time = MAX(lane->last_time, time - time % TRACE_CLOCK_STEP);
	*event = (struct event){.kind = kind,
				.function = function,
				.time = lane->last_time,
				.thread = weaving->seam->thread};
	return event;
}

static bool is_outside(const struct weaving *weaving)
{
	return weaving->seam->is_outside && !weaving->weaver->calls.count;
}

static uint32_t function_of(const struct weaving *weaving, uint32_t name)
{
	return kernel_names_function(weaving->weaver->names, name, is_outside(weaving));
}

static void enter(struct weaving *weaving, const struct kernel_event *event, int depth)
{
	struct open_kernel_call call = {function_of(weaving, event->name), depth};

	add(weaving, EVENT_ENTRY, call.function, event->time);
	vector_push(&weaving->weaver->calls, call);
}

/* Ends the calls from this depth on. The returns of deeper ones than `returning` were lost. */
static void leave(struct weaving *weaving, int depth, int returning, uint64_t time)
{
	struct weaver *weaver = weaving->weaver;

	while (weaver->calls.count && vector_last(&weaver->calls)->depth >= depth) {
		const struct open_kernel_call *call = &weaver->calls.items[--weaver->calls.count];

		add(weaving, EVENT_EXIT, call->function, time)->flags =
			call->depth == returning ? 0 : EVENT_ESTIMATED;
	}
}

static bool was_waiting_for_recorder(const struct weaving *weaving, uint64_t from, uint64_t to)
{
	const struct seam *seam = weaving->seam;

	vector_for_each(excuse, &weaving->lane->excuses) {
		if (excuse->from <= to && excuse->to >= from)
			return true;
	}
	return weaving->is_own || (seam->waited && to > end_of_room(seam) &&
				   from + CLOCK_DISAGREEMENT >= end_of_room(seam));
}

static uint32_t function_of_departure(const struct weaving *weaving)
{
	return function_of(weaving, weaving->departure->kind == KERNEL_BLOCKED ? NAME_BLOCKED
									       : NAME_PREEMPTED);
}

/* It takes the time of the event before it, so that it does not cut a pause short. */
static void add_off_cpu_mark(struct weaving *weaving, uint64_t from, uint64_t to)
{
	from = MAX(from, weaving->lane->last_time);
	to = MIN(to, end_of_room(weaving->seam));
	if (from < to)
		add(weaving, EVENT_MARK, MARK_OFF_CPU, 0)->duration = to - from;
}

static void add_gap(struct weaving *weaving, uint64_t time)
{
	static const char reason[] = "the kernel lost events";

	if (is_outside(weaving))
		return;

	struct event *mark = add(weaving, EVENT_MARK, MARK_GAP, time);

	mark->payload = (const uint8_t *)reason;
	mark->payload_size = strlen(reason);
}

static void come_back(struct weaving *weaving, uint64_t time)
{
	uint64_t start = weaving->departure->time;

	if (is_outside(weaving)) {
		weaving->departure = NULL;
	} else if (was_waiting_for_recorder(weaving, start, time)) {
		weaving->departure = NULL;
		add_off_cpu_mark(weaving, start, time);
	} else {
		uint32_t function = function_of_departure(weaving);

		add(weaving, EVENT_ENTRY, function, start);
		weaving->departure = NULL;
		add(weaving, EVENT_EXIT, function, time);
	}
}

static void add_tracepoint(struct weaving *weaving, struct kernel_event *event)
{
	uint32_t function = function_of(weaving, event->name);
	struct event *entry = add(weaving, EVENT_ENTRY, function, event->time);

	entry->payload = (const uint8_t *)event->text;
	entry->payload_size = MIN(strlen(event->text), UINT16_MAX);
	vector_push(&weaving->weaver->texts, TAKE(event->text));
	add(weaving, EVENT_EXIT, function, event->time);
}

#define SYSCALL_DEPTH INT16_MIN
#define NO_RETURN INT32_MAX

static void add_kernel_event(struct weaving *weaving, struct kernel_event *event)
{
	switch (event->kind) {
	case KERNEL_SYSCALL:
		enter(weaving, event, SYSCALL_DEPTH);
		break;
	case KERNEL_SYSCALL_END:
		leave(weaving, SYSCALL_DEPTH, SYSCALL_DEPTH, event->time);
		break;
	case KERNEL_CALL:
		leave(weaving, event->depth, NO_RETURN, event->time);
		enter(weaving, event, event->depth);
		break;
	case KERNEL_RETURN:
		leave(weaving, event->depth, event->depth, event->time);
		break;
	case KERNEL_TRACEPOINT:
		add_tracepoint(weaving, event);
		break;
	case KERNEL_GAP:
		add_gap(weaving, event->time);
		break;
	default:
		break;
	}
}

/* A system call says whose it is. A fault is ftr's if it comes in a pause. */
static bool is_own(const struct kernel_event *first, const struct seam *seam)
{
	return first->kind == KERNEL_OWN_SYSCALL ||
	       (first->kind == KERNEL_CALL && first->time >= end_of_room(seam));
}

static void add_episode(struct weaving *weaving, const struct episode *episode)
{
	struct kernel_event *end = episode->events + episode->count;
	bool is_unfinished =
		weaving->seam->kind == SEAM_AT_END && !episode->is_whole && !episode->is_broken;

	weaving->is_own = is_own(episode->events, weaving->seam);
	for (struct kernel_event *event = episode->events; event < end; event++) {
		if (is_departure(event))
			weaving->departure = event;
		else if (event->kind == KERNEL_RUNNING && weaving->departure)
			come_back(weaving, event->time);
		else if (!weaving->is_own)
			add_kernel_event(weaving, event);
	}
	if (!is_unfinished)
		leave(weaving, SYSCALL_DEPTH, NO_RETURN, end[-1].time);
	else if (weaving->departure && !weaving->is_own && !is_outside(weaving))
		add(weaving, EVENT_ENTRY, function_of_departure(weaving), weaving->departure->time);
	weaving->departure = NULL;
	weaving->weaver->calls.count = 0;
}

static void forget_excuses(struct lane *lane, uint64_t time)
{
	size_t kept = 0;

	vector_for_each(excuse, &lane->excuses) {
		if (excuse->to >= time)
			lane->excuses.items[kept++] = *excuse;
	}
	lane->excuses.count = kept;
}

size_t weaver_take(struct weaver *weaver, struct lane *lane, const struct seam *seam,
		   const struct event **events)
{
	struct weaving weaving = {.weaver = weaver, .lane = lane, .seam = seam};
	uint64_t limit = seam->time + (seam->kind == SEAM_BEFORE_EVENT ? CLOCK_DISAGREEMENT : 0);
	struct kernel_event *next;
	size_t count;

	clear(weaver);
	while ((next = lane_events(lane, &count)) && next->time < seam->time) {
		struct episode episode = find_episode(next, count, limit);

		if (!belongs_before(&episode, seam))
			break;
		add_episode(&weaving, &episode);
		lane_spend(lane, episode.count);
	}
	forget_excuses(lane, next ? MIN(next->time, seam->time) : seam->time);
	*events = weaver->events.items;
	return weaver->events.count;
}
