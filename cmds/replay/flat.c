#include "cmds/replay/flat.h"

#include <inttypes.h>

#include "utils/analysis/call_line.h"
#include "utils/analysis/event_words.h"

static void put_call(const struct trace *trace, const struct event *event, struct text *out)
{
	bool is_exit = event->kind == EVENT_EXIT;

	text_printf(out, "%s %" PRId32 "/%" PRIu32 ": ip (%s), time (%" PRIu64,
		    is_exit ? "<==" : "==>", trace->threads.items[event->thread].tid, event->depth,
		    trace->functions.items[event->function].name, event->time);
	if (is_exit)
		text_printf(out, ":%" PRIu64, event->duration);
	text_putc(out, ')');
	if (has_notable_flags(event)) {
		text_puts(out, ", ");
		describe_event_flags(out, event);
	}
}

static void put_other(const struct trace *trace, const struct event *event, struct text *out)
{
	text_printf(out, "!!! %" PRId32 ": ", trace->threads.items[event->thread].tid);
	describe_other_event(out, event);
	text_printf(out, " time (%" PRIu64 ")", event->time);
}

bool flat_listing_add(void *context, const struct batch *batch)
{
	struct flat_listing *listing = context;
	struct text *out = &listing->output->text;

	if (!batch->count)
		return output_flush(listing->output);
	for (size_t i = 0; i < batch->count; i++) {
		const struct event *event = &batch->events[i];

		if (is_unlisted_mark(event))
			continue;
		text_printf(out, "[%" PRIu64 "] ", listing->lines++);
		if (event->kind == EVENT_ENTRY || event->kind == EVENT_EXIT)
			put_call(listing->trace, event, out);
		else
			put_other(listing->trace, event, out);
		text_putc(out, '\n');
	}
	return output_pump(listing->output);
}
