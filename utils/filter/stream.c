/*
 * Decides the fate of each call in one stream.
 *
 * Where a call stands (-F, -N, -D, -H and the like) says at its entry whether it is visible. What
 * it does (-t, -C, -r) may be known only later, so a visible entry waits in the backlog until it,
 * or a call below it, has earned its place.
 */
#include "utils/filter/backlog.h"
#include "utils/filter/bound.h"

/* What a call passes down to its callees. */
struct scope {
	uint64_t open_scopes;
	uint64_t min_time;
	uint32_t min_size;
	uint32_t depth_left;   /* 0 also outside every -F match */
	uint16_t kernel_depth; /* the visible kernel calls around it */
	bool is_selected;
	bool is_kernel_selected;
};

struct frame {
	struct scope scope;
	uint64_t start;  /* by program_time */
	uint64_t needed; /* lasting this long keeps the call, if visible, and its visible callers */
	bool is_visible;
};

enum phase {
	PHASE_BEFORE_WINDOW,
	PHASE_IN_WINDOW,
	PHASE_ENDED,
};

struct stream_filter {
	const struct filter *filter;
	VECTOR(struct frame) frames; /* the open calls, above one frame for the stack itself */
	size_t skipped; /* open calls above those, in a subtree that is dropped whole */
	struct backlog backlog;
	struct kept kept;
	enum phase phase;
	uint64_t now;
	uint64_t paused; /* so far, within the window */
	bool has_started;
	bool wants_callers;
	bool has_gates;  /* threads or switches can shut calls out */
	bool is_off_cpu; /* the innermost call stands for time off the CPU, since: */
	uint64_t off_cpu_start;

	/* The state before the window, which its first events must restore. */
	uint32_t resumed_by;
	bool is_suspended;

	size_t toggles_passed;
	/* The clock cannot order the events of one tick, but their stream can. */
	uint64_t own_switch_time;
	enum trace_switch own_switch;
};

struct stream_filter *stream_filter_create(const struct filter *filter)
{
	const struct filter_rules *rules = filter->rules;
	struct stream_filter *stream = xcalloc(1, sizeof(*stream));
	bool is_selected = !(rules->all_actions & ACTION_FILTER);
	const struct scope outermost = {
		.min_time = rules->time,
		.min_size = MIN(rules->size, UINT32_MAX),
		.depth_left = is_selected ? rules->depth : 0,
		.is_selected = is_selected,
		.is_kernel_selected = !filter_rules_choose_kernel(rules),
	};

	stream->filter = filter;
	stream->phase = filter->from ? PHASE_BEFORE_WINDOW : PHASE_IN_WINDOW;
	stream->wants_callers = rules->all_actions & ACTION_CALLER;
	stream->resumed_by = NO_ID;
	stream->kept.thread = NO_ID;
	*vector_add(&stream->frames) = (struct frame){.scope = outermost};
	return stream;
}

void stream_filter_destroy(struct stream_filter *stream)
{
	if (!stream)
		return;
	vector_deinit(&stream->frames);
	backlog_deinit(&stream->backlog);
	kept_deinit(&stream->kept);
	free(stream);
}

bool stream_filter_has_open_calls(const struct stream_filter *stream)
{
	return stream->frames.count > 1 || stream->skipped;
}

/* The clock that calls are judged by. It stands still during pauses. */
static inline uint64_t program_time(const struct stream_filter *stream, const struct event *event)
{
	return event->time - stream->paused;
}

static void release_all(struct stream_filter *stream)
{
	backlog_release(&stream->backlog, stream->backlog.entries.count, &stream->kept);
}

static bool is_tracing_on(struct stream_filter *stream, uint64_t time)
{
	const struct filter *filter = stream->filter;

	if (stream->own_switch && stream->own_switch_time == time)
		return stream->own_switch == SWITCH_ON;
	while (stream->toggles_passed < filter->toggles.count &&
	       filter->toggles.items[stream->toggles_passed] < time)
		stream->toggles_passed++;
	return filter->rules->start_off == (stream->toggles_passed & 1);
}

static bool passes_gates(struct stream_filter *stream, const struct event *entry)
{
	return filter_wants_thread(stream->filter, entry->thread) &&
	       is_tracing_on(stream, entry->time);
}

static void apply_actions(struct scope *scope, const struct actions *actions, uint32_t depth)
{
	if (actions->flags & ACTION_FILTER)
		scope->is_selected = true;
	if (actions->flags & ACTION_TIME)
		scope->min_time = actions->time;
	if (actions->flags & ACTION_SIZE)
		scope->min_size = MIN(actions->size, UINT32_MAX);
	/* A rule that is already open above does not start the count again. */
	if (scope->is_selected && (actions->scopes & ~scope->open_scopes)) {
		scope->depth_left = actions->flags & ACTION_DEPTH ? actions->depth : depth;
		scope->open_scopes |= actions->scopes;
	}
}

static inline uint64_t time_needed(const struct stream_filter *stream, const struct frame *frame,
				   uint32_t actions)
{
	if (frame->is_visible && (actions & ACTION_TRACE))
		return 0;
	if (stream->wants_callers ? actions & ACTION_CALLER : frame->is_visible)
		return frame->scope.min_time;
	return NEVER;
}

/* `frame` is the new innermost one, with its scope set. */
static ALWAYS_INLINE void open_call(struct stream_filter *stream, struct frame *frame,
				    const struct event *entry, uint32_t actions)
{
	uint32_t size = stream->filter->functions.items[entry->function].size;

	frame->start = program_time(stream, entry);
	if (UNLIKELY(stream->has_gates) && !passes_gates(stream, entry)) {
		frame->is_visible = false;
		frame->needed = NEVER;
		return;
	}
	frame->is_visible = frame->scope.depth_left && !(actions & ACTION_HIDE) &&
			    size >= frame->scope.min_size;
	frame->scope.depth_left -= frame->is_visible;
	frame->needed = time_needed(stream, frame, actions);
	if (frame->needed || stream->phase == PHASE_BEFORE_WINDOW) {
		if (frame->is_visible)
			backlog_hold(&stream->backlog, entry, frame->needed, stream->paused);
		return;
	}
	if (stream->backlog.entries.count)
		release_all(stream);
	if (frame->is_visible)
		kept_add_entry(&stream->kept, entry);
}

static inline struct frame *push_frame(struct stream_filter *stream)
{
	struct frame *frame = vector_add(&stream->frames);

	frame->scope = frame[-1].scope;
	return frame;
}

static inline void leave(struct stream_filter *stream, const struct event *exit)
{
	if (stream->skipped) {
		stream->skipped--;
		return;
	}
	if (UNLIKELY(stream->frames.count == 1))
		return;

	const struct frame *frame = &stream->frames.items[--stream->frames.count];

	if (stream->backlog.entries.count) {
		if (program_time(stream, exit) - frame->start < frame->needed ||
		    stream->phase == PHASE_BEFORE_WINDOW) {
			if (frame->is_visible)
				backlog_drop_last(&stream->backlog, &stream->kept);
			return;
		}
		release_all(stream);
	}
	if (frame->is_visible)
		kept_add_exit(&stream->kept, exit);
}

/* Time off the CPU still counts for the calls around it when its own call is dropped. */
static void leave_off_cpu(struct stream_filter *stream, const struct event *exit)
{
	size_t count = stream->kept.events.count;
	struct event mark = {.kind = EVENT_MARK, .function = MARK_OFF_CPU, .time = exit->time};

	stream->is_off_cpu = false;
	leave(stream, exit);
	if (stream->phase != PHASE_IN_WINDOW || stream->kept.is_suspended ||
	    (stream->kept.events.count > count &&
	     vector_last(&stream->kept.events)->kind == EVENT_EXIT))
		return;
	mark.duration =
		program_time(stream, exit) - MAX(stream->off_cpu_start, stream->filter->from);
	backlog_add_aside(&stream->backlog, &mark, &stream->kept);
}

/* Clips the open calls to the start of the window. */
static void open_window(struct stream_filter *stream)
{
	uint64_t from = stream->filter->from;
	size_t visible = 0;
	size_t earned = 0;

	stream->phase = PHASE_IN_WINDOW;
	for (size_t i = 1; i < stream->frames.count; i++) {
		struct frame *frame = &stream->frames.items[i];

		frame->start = from;
		visible += frame->is_visible;
		if (!frame->needed)
			earned = visible;
	}
	vector_for_each(held, &stream->backlog.entries) {
		held->event.time = from;
		held->event.flags |= EVENT_EARLIER;
		if (stream->resumed_by != NO_ID)
			held->event.thread = stream->resumed_by;
	}
	if (stream->is_suspended)
		backlog_add_aside(&stream->backlog,
				  &(struct event){.kind = EVENT_SUSPEND, .time = from},
				  &stream->kept);
	backlog_release(&stream->backlog, earned, &stream->kept);
}

/* Takes its part in the window, up to `end`. No rule drops it: the calls around it need it. */
static void take_pause(struct stream_filter *stream, const struct event *pause, uint64_t end)
{
	uint64_t start = pause->time - pause_after(pause, MAX(stream->now, stream->filter->from));

	if (stream->phase != PHASE_IN_WINDOW || start >= end)
		return;

	const struct event part = {
		.kind = EVENT_MARK,
		.function = MARK_WAIT,
		.time = end,
		.duration = end - start,
		.thread = pause->thread,
		.flags = stream->filter->rules->no_event ? EVENT_UNLISTED : 0,
	};

	stream->paused += part.duration;
	backlog_add_aside(&stream->backlog, &part, &stream->kept);
}

/* Ends the open calls, and with them the stream. `next` is the event at or after that time. */
static void end_at(struct stream_filter *stream, const struct event *next, uint64_t time,
		   enum event_flag why)
{
	const struct event exit = {.kind = EVENT_EXIT, .time = time, .flags = why};

	if (stream->phase == PHASE_BEFORE_WINDOW && time >= stream->filter->from)
		open_window(stream);
	if (is_pause(next))
		take_pause(stream, next, time);
	if (stream->is_off_cpu)
		leave_off_cpu(stream, &exit);
	stream->skipped = 0;
	while (stream->frames.count > 1)
		leave(stream, &exit);
	stream->phase = PHASE_ENDED;
}

/* ACTION_HIDE if -K, --kernel-only or a filter with @kernel leaves the call out, or else 0. */
static uint32_t apply_origin(struct scope *scope, const struct kernel_filter *kernel,
			     enum function_origin origin, uint32_t actions)
{
	if (is_off_cpu(origin))
		return kernel->only && !scope->kernel_depth ? ACTION_HIDE : 0;
	if (origin != ORIGIN_KERNEL)
		return 0;
	if (actions & ACTION_KERNEL_FILTER)
		scope->is_kernel_selected = true;
	if (!scope->is_kernel_selected || (kernel->depth && scope->kernel_depth >= kernel->depth))
		return ACTION_HIDE;
	scope->kernel_depth += !(actions & ACTION_HIDE);
	return 0;
}

static void enter_with_rules(struct stream_filter *stream, const struct bound_function *function,
			     const struct event *entry)
{
	struct actions room;
	const struct actions *actions = bound_function_actions(function, entry, &room);

	if (actions->change == SWITCH_ON || actions->change == SWITCH_OFF) {
		stream->own_switch = actions->change;
		stream->own_switch_time = entry->time;
	}
	stream->is_off_cpu = is_off_cpu(function->origin);
	stream->off_cpu_start = program_time(stream, entry);
	if (stream->skipped || (actions->flags & ACTION_NOTRACE)) {
		stream->skipped++;
	} else {
		struct frame *frame = push_frame(stream);

		apply_actions(&frame->scope, actions, stream->filter->rules->depth);
		open_call(stream, frame, entry,
			  actions->flags |
				  apply_origin(&frame->scope, &stream->filter->rules->kernel,
					       function->origin, actions->flags));
	}
	if (actions->change == SWITCH_FINISH)
		end_at(stream, entry, entry->time, EVENT_UNFINISHED);
}

/* True if nothing below the innermost call can be visible or count for -C. */
static inline bool is_exhausted(const struct stream_filter *stream)
{
	const struct scope *scope = &vector_last(&stream->frames)->scope;

	return !scope->depth_left && !stream->wants_callers &&
	       scope->open_scopes == stream->filter->rules->all_scopes;
}

static inline void enter(struct stream_filter *stream, const struct event *entry)
{
	const struct bound_function *function = &stream->filter->functions.items[entry->function];

	if (UNLIKELY(!function->is_plain))
		enter_with_rules(stream, function, entry);
	else if (stream->skipped || is_exhausted(stream))
		stream->skipped++;
	else
		open_call(stream, push_frame(stream), entry, 0);
}

/* Readings share the fate of their call. What `read=` asks for, --no-event does not take back. */
static bool wants_reading(const struct stream_filter *stream)
{
	const struct filter_rules *rules = stream->filter->rules;

	return !stream->skipped && vector_last(&stream->frames)->is_visible &&
	       (!rules->no_event || rules->is_recording);
}

static void take_aside(struct stream_filter *stream, const struct event *event)
{
	bool is_wanted = filter_wants_thread(stream->filter, event->thread);
	struct event aside = *event;

	if (is_pause(event)) {
		take_pause(stream, event, event->time);
		return;
	}
	if (is_reading_mark(event)) {
		if (!wants_reading(stream))
			return;
	} else if (aside.kind == EVENT_MARK) {
		if (!is_wanted || (aside.function != MARK_GAP && aside.function != MARK_OFF_CPU &&
				   stream->filter->rules->no_event))
			return;
	} else {
		/* To the threads that are wanted, a stack that another one runs is suspended. */
		if (!is_wanted)
			aside.kind = EVENT_SUSPEND;
		stream->is_suspended = aside.kind == EVENT_SUSPEND;
		if (!stream->is_suspended)
			stream->resumed_by = aside.thread;
	}
	if (stream->phase == PHASE_IN_WINDOW)
		backlog_add_aside(&stream->backlog, &aside, &stream->kept);
}

/* Opens or closes the window if the event lies across one of its ends. */
static void cross_window(struct stream_filter *stream, const struct event *event)
{
	const struct filter *filter = stream->filter;

	if (event->time > filter->finish_time && filter->finish_time <= filter->to)
		end_at(stream, event, MAX(filter->finish_time, stream->now), EVENT_UNFINISHED);
	else if (event->time > filter->to)
		end_at(stream, event, filter->to, EVENT_LATER);
	else if (stream->phase == PHASE_BEFORE_WINDOW && event->time >= filter->from)
		open_window(stream);
}

/* A call that has lasted long enough need not wait for its exit, which may be hours away. */
static void release_ripe(struct stream_filter *stream)
{
	const struct held_entry *held = stream->backlog.entries.items;
	size_t ripe = 0;

	while (ripe < stream->backlog.entries.count &&
	       stream->now - held[ripe].event.time - (stream->paused - held[ripe].paused_before) >=
		       held[ripe].needed)
		ripe++;
	if (ripe)
		backlog_release(&stream->backlog, ripe, &stream->kept);
}

static void take_events(struct stream_filter *stream, const struct event *events, size_t count)
{
	const uint64_t end = MIN(stream->filter->to, stream->filter->finish_time);

	for (const struct event *event = events; event < events + count; event++) {
		if (UNLIKELY(stream->phase != PHASE_IN_WINDOW || event->time > end)) {
			if (stream->phase != PHASE_ENDED)
				cross_window(stream, event);
			if (stream->phase == PHASE_ENDED)
				return;
		}
		if (event->kind == EVENT_ENTRY)
			enter(stream, event);
		else if (event->kind != EVENT_EXIT)
			take_aside(stream, event);
		else if (UNLIKELY(stream->is_off_cpu))
			leave_off_cpu(stream, event);
		else
			leave(stream, event);
		stream->now = event->time;
	}
}

size_t stream_filter_run(struct stream_filter *stream, const struct event *events, size_t count,
			 const struct event **kept)
{
	const struct filter *filter = stream->filter;

	stream->kept.events.count = 0;
	if (count) {
		if (!stream->has_started && events[0].kind != EVENT_RESUME)
			stream->kept.thread = events[0].thread;
		stream->has_started = true;
		stream->has_gates = filter->rules->tids.count || filter->rules->start_off ||
				    filter->toggles.count || filter_has_switches(filter);
		backlog_begin_batch(&stream->backlog);
		take_events(stream, events, count);
		if (stream->phase == PHASE_IN_WINDOW)
			release_ripe(stream);
		backlog_end_batch(&stream->backlog);
	}
	*kept = stream->kept.events.items;
	return stream->kept.events.count;
}

bool stream_filter_shows(struct stream_filter *stream, uint32_t thread, uint64_t time)
{
	const struct filter *filter = stream->filter;
	const struct frame *innermost = vector_last(&stream->frames);

	if (stream->skipped || time < filter->from || time > MIN(filter->to, filter->finish_time))
		return false;
	return (stream->frames.count > 1 ? innermost->is_visible : innermost->scope.is_selected) &&
	       filter_wants_thread(filter, thread) && is_tracing_on(stream, time);
}
