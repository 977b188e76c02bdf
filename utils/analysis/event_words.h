/* The words that views and exports use for what is special about an event. */
#pragma once

#include "utils/base/text.h"
#include "utils/trace/event.h"

/* Appends the names of an entry's or exit's flags: `unwound, inherited`. */
void describe_event_flags(struct text *out, const struct event *event);
/* Appends a phrase for an event that is no entry or exit. It needs no escaping in any format. */
void describe_other_event(struct text *out, const struct event *event);
