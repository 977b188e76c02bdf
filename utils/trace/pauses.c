/* Decides whether ftr's pauses are worth a word, and finds it. */
#include <inttypes.h>

#include "utils/base/units.h"
#include "utils/trace/trace.h"

/* ftr's start-up alone is a tenth of a short run. */
#define NOTABLE_PAUSES (50 * NS_PER_MS)
#define NOTABLE_SHARE 10

void trace_status_describe_pauses(const struct trace_status *status, uint64_t elapsed,
				  uint64_t cpu_time, string_vector *sentences)
{
	AUTO_TEXT struct text out = {0};

	/* The pauses of threads that run side by side add up, and so does their CPU time. */
	if (status->wait_time < NOTABLE_PAUSES ||
	    status->wait_time <= MAX(elapsed, cpu_time) / NOTABLE_SHARE)
		return;
	text_puts(&out, "ftr paused the program's threads for ");
	text_duration_short(&out, status->wait_time);
	text_puts(&out, " in all, in a run of ");
	text_duration_short(&out, elapsed);
	text_puts(&out, "; durations leave the pauses out, and timestamps do not");
	vector_push(sentences, xstrdup(text_string(&out)));
}

/* The sum of the one or two numbers in `1.5 sec` or `0.5 / 1.0 sec`. */
static uint64_t time_in_fact(const struct trace *trace, const char *key)
{
	char *rest;
	double seconds = strtod(trace_fact(trace, key) ?: "", &rest);

	if (strncmp(rest, " /", 2) == 0)
		seconds += strtod(rest + 2, NULL);
	return seconds > 0 && seconds < UINT32_MAX ? (uint64_t)(seconds * NS_PER_S) : 0;
}

/* The pauses are counted from the program's start, even if the events are only its last ones. */
static uint64_t time_so_far(const struct trace *trace)
{
	uint64_t start = trace->start_time;

	vector_for_each(thread, &trace->threads)
		start = MIN(start, thread->start_time ?: start);
	return trace->end_time - MIN(start, trace->end_time);
}

void trace_describe_pauses(const struct trace *trace, string_vector *sentences)
{
	if (trace_has_only_counts(trace))
		return;

	uint64_t elapsed = MAX(time_in_fact(trace, "elapsed time"), time_so_far(trace));

	trace_status_describe_pauses(&trace->status, elapsed, time_in_fact(trace, "cpu time"),
				     sentences);
}
