#include "utils/kernel/activity.h"

#include "utils/base/monotonic.h"
#include "utils/kernel/ftrace.h"
#include "utils/kernel/switches.h"

/* Fewer may be only the recorder's own waking, which must not keep it awake. */
#define MANY_RECORDS 32

struct kernel_activity {
	struct switch_source *switches;   /* each may be NULL */
	struct switch_source *execs_only; /* in place of that */
	struct ftrace_source *ftrace;
	char *why_no_switches;
	struct lanes lanes;
	struct kernel_names names;
	struct weaver weaver;
	uint64_t last_poll;
	size_t recent_records;
};

static void open_switches(struct kernel_activity *activity, const struct filter_options *options)
{
	if (options->no_event || options->kernel.no_sched) {
		activity->why_no_switches = xasprintf(
			"left out by %s", options->no_event ? "--no-event" : "--no-sched");
		error_destroy(switch_source_create(false, &activity->execs_only));
		return;
	}

	struct error *error = switch_source_create(true, &activity->switches);

	if (error)
		activity->why_no_switches = xstrdup(error->message);
	error_destroy(error);
}

static struct error *open_ftrace(struct kernel_activity *activity,
				 const struct kernel_request *request)
{
	const struct kernel_settings *settings = request->settings;
	const struct kernel_filter *filter = &request->options->kernel;
	const struct ftrace_request wanted = {
		.depth = filter->depth ?: settings->traces_calls || filter->only,
		.buffer_size = settings->buffer_size,
		.tracepoints = settings->tracepoints,
		.match_glob = request->options->match_glob,
		.rules = request->rules,
	};

	if (!wanted.depth && filter_rules_choose_kernel(request->rules))
		return error_create(ERROR_USAGE,
				    "a filter with @kernel needs kernel calls; add -k");
	if (wanted.depth || wanted.tracepoints)
		return ftrace_source_create(&wanted, &activity->names, &activity->ftrace);
	ftrace_clean_up();
	return NULL;
}

struct error *kernel_activity_create(const struct kernel_request *request,
				     struct kernel_activity **activity)
{
	struct kernel_activity *made = xcalloc(1, sizeof(*made));

	kernel_names_init(&made->names, request->add_function, request->context);
	made->weaver.names = &made->names;

	struct error *error = open_ftrace(made, request);

	if (error) {
		kernel_activity_destroy(made);
		return error;
	}
	open_switches(made, request->options);
	*activity = made;
	return NULL;
}

void kernel_activity_destroy(struct kernel_activity *activity)
{
	if (!activity)
		return;
	switch_source_destroy(activity->switches);
	switch_source_destroy(activity->execs_only);
	ftrace_source_destroy(activity->ftrace);
	weaver_deinit(&activity->weaver);
	lanes_deinit(&activity->lanes);
	kernel_names_deinit(&activity->names);
	free(activity->why_no_switches);
	free(activity);
}

bool kernel_activity_needs_pid(const struct kernel_activity *activity)
{
	return activity->ftrace;
}

struct error *kernel_activity_follow(struct kernel_activity *activity, pid_t pid)
{
	return ftrace_source_follow(activity->ftrace, pid);
}

void kernel_activity_write_facts(const struct kernel_activity *activity,
				 struct trace_writer *writer)
{
	struct trace_fact scheduling = {"process", FACT_SCHEDULING,
					activity->why_no_switches ?: SCHEDULING_RECORDED};

	trace_writer_add_fact(writer, &scheduling);
	if (activity->ftrace)
		trace_writer_add_fact(writer,
				      &(struct trace_fact){"process", "kernel tracing",
							   ftrace_source_method(activity->ftrace)});
}

void kernel_activity_count_losses(const struct kernel_activity *activity,
				  struct trace_status *status)
{
	if (activity->switches)
		status->losses[LOSS_SWITCHES] = switch_source_losses(activity->switches);
	if (activity->ftrace)
		status->losses[LOSS_KERNEL_EVENTS] = ftrace_source_losses(activity->ftrace);
}

static void fetch(struct kernel_activity *activity)
{
	activity->last_poll = monotonic_ns();
	if (activity->switches)
		activity->recent_records +=
			switch_source_read(activity->switches, &activity->lanes);
	if (activity->execs_only)
		activity->recent_records += switch_source_read(activity->execs_only, NULL);
	if (activity->ftrace)
		activity->recent_records += ftrace_source_read(activity->ftrace, &activity->lanes);
}

bool kernel_activity_poll(struct kernel_activity *activity)
{
	fetch(activity);

	bool is_busy = activity->recent_records >= MANY_RECORDS;

	activity->recent_records = 0;
	return is_busy;
}

bool kernel_activity_count_execs(struct kernel_activity *activity, uint64_t *count)
{
	const struct switch_source *source = activity->switches ?: activity->execs_only;

	if (!source || switch_source_losses(source))
		return false;
	fetch(activity);
	*count = switch_source_execs(source);
	return true;
}

void kernel_activity_forget_others(struct kernel_activity *activity, uint64_t time)
{
	lanes_drop_strays(&activity->lanes, time);
}

void kernel_activity_begin_thread(struct kernel_activity *activity, uint32_t thread, int32_t tid,
				  uint64_t time)
{
	if (!activity->switches && !activity->ftrace)
		return;
	if (time + CLOCK_DISAGREEMENT >= activity->last_poll)
		fetch(activity);
	lanes_begin_thread(&activity->lanes, thread, tid, time);
}

void kernel_activity_end_thread(struct kernel_activity *activity, uint32_t thread)
{
	lanes_end_thread(&activity->lanes, thread);
}

const char *kernel_activity_take_name(struct kernel_activity *activity, uint32_t thread)
{
	struct lane *lane = lanes_of_thread(&activity->lanes, thread);

	if (!lane || !lane->rename_time)
		return NULL;
	lane->rename_time = 0;
	return lane->name;
}

void kernel_activity_excuse(struct kernel_activity *activity, int32_t tid, uint64_t time)
{
	if (!activity->switches || tid <= 0)
		return;

	struct lane *lane = lanes_find(&activity->lanes, tid);

	*vector_add(&lane->excuses) = (struct time_span){time, monotonic_ns()};
}

uint64_t kernel_activity_next_time(struct kernel_activity *activity, uint32_t thread,
				   uint64_t horizon)
{
	struct lane *lane = lanes_of_thread(&activity->lanes, thread);
	size_t count;

	if (!lane)
		return UINT64_MAX;
	if (horizon + CLOCK_DISAGREEMENT >= activity->last_poll)
		fetch(activity);

	const struct kernel_event *next = lane_events(lane, &count);

	return next ? next->time : UINT64_MAX;
}

size_t kernel_activity_take(struct kernel_activity *activity, const struct seam *seam,
			    const struct event **events)
{
	return weaver_take(&activity->weaver, lanes_of_thread(&activity->lanes, seam->thread), seam,
			   events);
}

void kernel_activity_pass(struct kernel_activity *activity, uint32_t thread, uint64_t time)
{
	struct lane *lane = lanes_of_thread(&activity->lanes, thread);

	if (lane)
		lane->last_time = MAX(lane->last_time, time);
}
