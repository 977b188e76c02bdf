#include "utils/analysis/off_cpu.h"

struct off_cpu_stats *off_cpu_stats_create(const struct trace *trace)
{
	struct off_cpu_stats *stats =
		xcalloc(1, sizeof(*stats) + trace->names.count * sizeof(struct off_cpu_sum));

	stats->trace = trace;
	return stats;
}

static void add_call_event(struct off_cpu_stats *stats, const struct event *event)
{
	const struct trace_function *function = &stats->trace->functions.items[event->function];
	struct off_cpu_sum *sum = &stats->functions[function->name_id];

	if (event->kind == EVENT_ENTRY) {
		if (!sum->open_calls++)
			sum->start = stats->clock;
		stats->is_away = is_off_cpu(function->origin);
		return;
	}
	if (!--sum->open_calls)
		sum->total += stats->clock - sum->start;
	if (is_off_cpu(function->origin))
		stats->is_away = false;
}

void off_cpu_stats_add(struct off_cpu_stats *stats, const struct batch *batch)
{
	const struct event *end = batch->events + batch->count;
	struct off_cpu_marks marks = stats->marks;
	uint64_t last_time = stats->last_time;

	for (const struct event *event = batch->events; event < end; event++) {
		if (UNLIKELY(stats->is_away))
			stats->clock += time_without_pause(event, last_time);
		last_time = event->time;
		off_cpu_marks_add(&marks, event, &stats->clock);
		if (LIKELY(event->kind <= EVENT_EXIT))
			add_call_event(stats, event);
		else if (event->kind != EVENT_MARK)
			stats->is_away = event->kind == EVENT_SUSPEND;
	}
	stats->marks = marks;
	stats->last_time = last_time;
}

void off_cpu_stats_absorb(struct off_cpu_stats *stats, const struct off_cpu_stats *part)
{
	for (size_t i = 0; i < stats->trace->names.count; i++)
		stats->functions[i].total += part->functions[i].total;
}
