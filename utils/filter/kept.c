#include "utils/filter/kept.h"

void kept_deinit(struct kept *kept)
{
	vector_deinit(&kept->events);
	vector_deinit(&kept->calls);
}

static void add(struct kept *kept, struct event event)
{
	event.depth = kept->calls.count;
	if (kept->thread != NO_ID)
		event.thread = kept->thread;
	vector_push(&kept->events, event);
}

void kept_resume(struct kept *kept, uint32_t thread, uint64_t time)
{
	if (kept->is_suspended)
		kept->stopped_time += time - kept->suspended_since;
	kept->is_suspended = false;
	kept->thread = thread;
	add(kept, (struct event){.kind = EVENT_RESUME, .time = time});
}

static void suspend(struct kept *kept, uint64_t time)
{
	if (kept->is_suspended || !kept->had_calls)
		return;
	kept->is_suspended = true;
	kept->suspended_since = time;
	add(kept, (struct event){.kind = EVENT_SUSPEND, .time = time});
}

static void add_pause(struct kept *kept, struct event pause)
{
	pause.self = kept->is_suspended ? 0 : pause.duration;
	kept->paused_time += pause.duration;
	kept->stopped_time += pause.self;
	add(kept, pause);
}

void kept_add_aside(struct kept *kept, const struct event *aside)
{
	if (aside->kind == EVENT_SUSPEND)
		suspend(kept, aside->time);
	else if (aside->kind == EVENT_RESUME && kept->calls.count)
		kept_resume(kept, aside->thread, aside->time);
	else if (is_pause(aside) && kept->calls.count)
		add_pause(kept, *aside);
	else if (aside->kind == EVENT_MARK && (kept->calls.count || aside->function == MARK_GAP))
		add(kept, *aside);
}
