/*
 * Takes the cost of tracing out of the `duration` and `self` of exits. Timestamps stay as recorded,
 * and so do the calls that a filter keeps.
 */
#pragma once

#include "utils/reader/reader.h"

/* The state for one stream. */
struct compensator;

/* `from` is where the filter clips the calls that are open. */
struct compensator *compensator_create(const struct trace *trace, const struct hook_costs *costs,
				       uint64_t from);
void compensator_destroy(struct compensator *compensator);

/*
 * Each batch is shown to the first before it is filtered, since hidden calls cost too. That leaves
 * a note in each entry. The second then replaces the events that were kept.
 */
void compensator_measure(struct compensator *compensator, struct event *events, size_t count);
void compensator_apply(struct compensator *compensator, struct batch *kept);
