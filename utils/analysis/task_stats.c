#include "utils/analysis/task_stats.h"

#include "utils/analysis/summation.h"

void task_stats_init(struct task_stats *stats, const struct trace *trace)
{
	*stats = (struct task_stats){.trace = trace, .stream = NO_ID};
	vector_extend_to(&stats->tasks, trace->threads.count);
}

void task_stats_deinit(struct task_stats *stats)
{
	vector_deinit(&stats->tasks);
}

static void end_outermost(struct task_stats *stats, const struct event *exit, bool is_own_stack)
{
	struct task_sums *task = &stats->tasks.items[exit->thread];
	uint64_t compensation = exit->time - stats->outermost_start - exit->duration;

	task->self -= MIN(compensation, task->self);
	if (is_own_stack)
		task->own_stack_time += exit->duration;
}

static void count_call(struct task_sums *task, const struct event *exit,
		       enum function_origin origin)
{
	task->calls += origin <= ORIGIN_KERNEL && !(exit->flags & EVENT_INHERITED);
	if (UNLIKELY(is_off_cpu(origin)))
		task->off_cpu += exit->duration;
	if (UNLIKELY(origin == ORIGIN_BLOCKED))
		task->blocked += exit->duration;
}

static void add_event(struct task_stats *stats, const struct event *event, bool is_own_stack)
{
	struct task_sums *task = &stats->tasks.items[event->thread];
	bool was_in_call = event->kind == EVENT_EXIT || event->depth;

	if (was_in_call && !stats->is_suspended)
		task->self += time_without_pause(event, stats->last_time);
	stats->last_time = event->time;
	off_cpu_marks_add(&stats->marks, event, &task->off_cpu);
	if (event->kind == EVENT_ENTRY) {
		if (!event->depth)
			stats->outermost_start = event->time;
	} else if (event->kind == EVENT_EXIT) {
		count_call(task, event, stats->trace->functions.items[event->function].origin);
		if (!event->depth)
			end_outermost(stats, event, is_own_stack);
	} else if (is_pause(event)) {
		stats->outermost_start += event->duration;
	} else if (event->kind != EVENT_MARK) {
		stats->is_suspended = event->kind == EVENT_SUSPEND;
	}
	task->total = MAX(task->self, task->own_stack_time);
}

void task_stats_add(struct task_stats *stats, const struct batch *batch)
{
	if (!batch->count)
		return;
	bool is_own_stack = !stats->trace->streams.items[batch->stream].fiber;

	if (batch->stream != stats->stream) {
		stats->stream = batch->stream;
		stats->last_time = batch->events[0].time;
		stats->is_suspended = false;
	}
	for (size_t i = 0; i < batch->count; i++)
		add_event(stats, &batch->events[i], is_own_stack);
}

static bool take_batch(void *stats, const struct batch *batch)
{
	task_stats_add(stats, batch);
	return true;
}

static void *create_part(const void *whole)
{
	struct task_stats *part = xcalloc(1, sizeof(*part));

	task_stats_init(part, ((const struct task_stats *)whole)->trace);
	return part;
}

static void absorb_part(void *whole, void *context)
{
	AUTO_FREE struct task_stats *part = context;
	struct task_stats *stats = whole;

	for (size_t i = 0; i < stats->tasks.count; i++) {
		struct task_sums *task = &stats->tasks.items[i];

		task->calls += part->tasks.items[i].calls;
		task->self += part->tasks.items[i].self;
		task->off_cpu += part->tasks.items[i].off_cpu;
		task->blocked += part->tasks.items[i].blocked;
		task->own_stack_time += part->tasks.items[i].own_stack_time;
		task->total = MAX(task->self, task->own_stack_time);
	}
	task_stats_deinit(part);
}

struct error *task_stats_read(struct task_stats *stats, const struct reader *reader)
{
	static const struct summation summation = {create_part, take_batch, absorb_part,
						   READER_MAX_PARTS, NULL};

	return summation_run(&summation, reader, stats);
}
