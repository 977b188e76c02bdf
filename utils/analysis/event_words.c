#include "utils/analysis/event_words.h"

#include <inttypes.h>

#include "utils/analysis/counter_figures.h"
#include "utils/base/escape.h"
#include "utils/base/units.h"

void describe_event_flags(struct text *out, const struct event *event)
{
	static const struct {
		enum event_flag flag;
		const char *word;
	} words[] = {
		{EVENT_UNWOUND, "unwound"},     {EVENT_UNFINISHED, "unfinished"},
		{EVENT_ESTIMATED, "estimated"}, {EVENT_LATER, "ends later"},
		{EVENT_INHERITED, "inherited"}, {EVENT_EARLIER, "began earlier"},
	};
	const char *separator = "";

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (!(event->flags & words[i].flag))
			continue;
		text_puts(out, separator);
		text_puts(out, words[i].word);
		separator = ", ";
	}
}

static void describe_mark(struct text *out, const struct event *mark)
{
	struct reading reading;

	if (reading_decode(mark, &reading)) {
		describe_reading(out, &reading);
	} else if (is_pause(mark)) {
		text_puts(out, "paused by ftr for ");
		text_duration_short(out, mark->duration);
	} else if (mark->function == MARK_OFF_CPU) {
		text_duration_short(out, mark->duration);
		text_puts(out, " off the CPU");
	} else if (mark->function == MARK_TEXT ||
		   (mark->function == MARK_GAP && mark->payload_size)) {
		text_puts(out, mark->function == MARK_GAP ? "gap: " : "");
		text_escape(out, (const char *)mark->payload, mark->payload_size, 0);
	} else if (mark->function != MARK_GAP) {
		text_printf(out, "mark of type %" PRIu32, mark->function);
	} else if (mark->duration) {
		text_printf(out, "%" PRIu64 " events are missing", mark->duration);
	} else {
		text_puts(out, "events are missing");
	}
}

void describe_other_event(struct text *out, const struct event *event)
{
	if (event->kind == EVENT_SUSPEND)
		text_puts(out, "stack suspended");
	else if (event->kind == EVENT_RESUME)
		text_puts(out, "stack resumed");
	else
		describe_mark(out, event);
}

void text_stream_name(struct text *out, const struct trace *trace, uint32_t stream)
{
	const struct trace_stream *source = &trace->streams.items[stream];
	const struct trace_thread *thread = &trace->threads.items[source->thread];

	if (source->fiber)
		text_printf(out, "fiber %" PRIu32 " of ", source->fiber);
	text_printf(out, "thread %" PRId32 " (%s)", thread->tid, thread->name);
}
