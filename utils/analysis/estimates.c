#include "utils/analysis/estimates.h"

#include <inttypes.h>

#include "utils/base/strings.h"

#define NAMES_SHOWN 3

void estimates_deinit(struct estimates *estimates)
{
	vector_deinit(&estimates->calls);
}

static void count(struct estimates *estimates, size_t name_id, uint64_t calls)
{
	vector_extend_to(&estimates->calls, name_id + 1);
	estimates->calls.items[name_id] += calls;
}

/* A frame that a fork passed on is no call. The last piece of a call is inherited too. */
static bool is_inherited_frame(const struct event *exit)
{
	return (exit->flags & (EVENT_INHERITED | EVENT_EARLIER)) == EVENT_INHERITED;
}

static bool has_estimates(const struct batch *batch)
{
	unsigned int flags = 0;

	for (size_t i = 0; i < batch->count; i++)
		flags |= batch->events[i].flags;
	return flags & EVENT_ESTIMATED;
}

void estimates_add(struct estimates *estimates, const struct trace *trace,
		   const struct batch *batch)
{
	const struct event *end = batch->events + batch->count;
	const struct event *gap = NULL;

	/* After a gap in PT packets, ends are estimated until the whole stack is known again. */
	if (!has_estimates(batch) || trace->status.losses[LOSS_PT_GAPS])
		return;
	for (const struct event *event = batch->events; event < end; event++) {
		if (event->kind == EVENT_MARK && event->function == MARK_GAP)
			gap = event;
		else if ((event->flags & EVENT_ESTIMATED) && !is_inherited_frame(event) &&
			 (!gap || gap->time != event->time))
			count(estimates, trace->functions.items[event->function].name_id, 1);
	}
}

void estimates_absorb(struct estimates *estimates, struct estimates *part)
{
	for (size_t i = 0; i < part->calls.count; i++)
		count(estimates, i, part->calls.items[i]);
	estimates_deinit(part);
}

static int most_first(const void *left, const void *right, void *counts)
{
	const uint64_t *calls = counts;
	uint32_t a = *(const uint32_t *)left;
	uint32_t b = *(const uint32_t *)right;

	return COMPARE(calls[b], calls[a]) ?: COMPARE(a, b);
}

void estimates_describe(const struct estimates *estimates, const struct trace *trace,
			string_vector *sentences)
{
	uint64_t *calls = estimates->calls.items;
	VECTOR(uint32_t) names = {0};
	AUTO_TEXT struct text list = {0};
	uint64_t total = 0;

	for (uint32_t i = 0; i < estimates->calls.count; i++) {
		total += calls[i];
		if (calls[i])
			vector_push(&names, i);
	}
	vector_sort_with(&names, most_first, calls);
	for (size_t i = 0; i < MIN(names.count, NAMES_SHOWN); i++)
		text_printf(&list, "%s%s (%" PRIu64 ")", i ? ", " : "",
			    trace_function_named(trace, names.items[i])->name,
			    calls[names.items[i]]);
	if (names.count > NAMES_SHOWN)
		text_printf(&list, " and %zu more", names.count - NAMES_SHOWN);
	if (total)
		vector_push(sentences,
			    xasprintf("the times rest on estimated ends for %" PRIu64 " call%s: %s",
				      total, plural(total), text_string(&list)));
	vector_deinit(&names);
}
