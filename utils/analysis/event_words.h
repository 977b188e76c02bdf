/* The words that views and exports use for what is special about an event. */
#pragma once

#include <stdbool.h>

#include "utils/base/text.h"
#include "utils/trace/trace.h"

/* True if describe_event_flags has anything to say. */
static inline bool has_notable_flags(const struct event *event)
{
	return event->flags & ~EVENT_WEIGHTED;
}

/* Appends the names of an entry's or exit's flags: `unwound, inherited`. */
void describe_event_flags(struct text *out, const struct event *event);
/* Appends a phrase for an event that is no entry or exit. It needs no escaping in any format. */
void describe_other_event(struct text *out, const struct event *event);

/* Appends `thread 4211 (name)`, or `fiber 2 of thread 4211 (name)`. */
void text_stream_name(struct text *out, const struct trace *trace, uint32_t stream);
