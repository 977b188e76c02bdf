#include "utils/reader/compensation.h"

#include "utils/base/units.h"

/* Costs are counted in 1/256 ns. */
#define FINE_BITS 8
#define MAX_HOOK_COST NS_PER_MS

/* The ns that were taken out of the stream up to a time. */
struct removal {
	uint64_t time;
	uint64_t removed;
};

struct shown_call {
	uint64_t removed_before;
	uint64_t removed_in_callees;
};

struct compensator {
	const struct trace *trace;
	struct hook_costs costs;
	uint64_t from;
	uint64_t removed_before_from;

	/* For the stack itself and each open call, the cost that its self time has yet to bear. */
	VECTOR(uint64_t) debts;
	bool is_suspended;
	VECTOR(struct removal) removals; /* the last of the batch before, then one for each event */

	VECTOR(struct shown_call) shown; /* above one item for the stack itself */
	VECTOR(struct event) events;
};

/* "9.4 ns" */
static bool read_cost(const struct trace *trace, const char *key, uint64_t *cost)
{
	const char *text = trace_fact(trace, key);
	char *unit = NULL;
	double ns = text ? strtod(text, &unit) : -1;

	if (!(ns >= 0 && ns <= MAX_HOOK_COST) || unit == text || strcmp(unit, " ns") != 0)
		return false;
	*cost = (uint64_t)(ns * (1 << FINE_BITS) + 0.5);
	return true;
}

struct error *reader_compensate(struct reader *reader)
{
	const struct trace *trace = reader->trace;

	if (!read_cost(trace, "hook cost inside", &reader->costs.inside) ||
	    !read_cost(trace, "hook cost outside", &reader->costs.outside))
		return error_create(
			ERROR_USAGE,
			"%s does not say what its hooks cost; leave out --compensate, or "
			"record it again with hooks",
			trace->directory);
	reader->costs.rounding = (uint64_t)trace->clock_step << FINE_BITS;
	reader->compensates = true;
	return NULL;
}

struct compensator *compensator_create(const struct trace *trace, const struct hook_costs *costs,
				       uint64_t from)
{
	struct compensator *compensator = xcalloc(1, sizeof(*compensator));

	compensator->trace = trace;
	compensator->costs = *costs;
	compensator->from = from;
	vector_extend_to(&compensator->debts, 1);
	vector_extend_to(&compensator->removals, 1);
	vector_extend_to(&compensator->shown, 1);
	return compensator;
}

void compensator_destroy(struct compensator *compensator)
{
	if (!compensator)
		return;
	vector_deinit(&compensator->debts);
	vector_deinit(&compensator->removals);
	vector_deinit(&compensator->shown);
	vector_deinit(&compensator->events);
	free(compensator);
}

/* The innermost call pays what it can out of the time that led up to an event. */
static inline uint64_t pay(struct compensator *compensator, uint64_t elapsed)
{
	uint64_t *debt = vector_last(&compensator->debts);

	if (compensator->is_suspended)
		return 0;
	uint64_t paid = MIN(*debt >> FINE_BITS, elapsed);

	*debt -= paid << FINE_BITS;
	return paid;
}

static inline void enter(struct compensator *compensator, const struct event *entry)
{
	bool ran_hook =
		!(entry->flags & (EVENT_EARLIER | EVENT_INHERITED)) &&
		compensator->trace->functions.items[entry->function].origin == ORIGIN_PROGRAM;

	compensator->is_suspended = false;
	if (ran_hook)
		*vector_last(&compensator->debts) += compensator->costs.outside;
	*vector_add(&compensator->debts) = ran_hook ? compensator->costs.inside : 0;
}

/*
 * A call that the clock rounded down cannot pay, and its caller got that time. A larger debt means
 * that the hooks cost less here than was calibrated, and is let go.
 */
static inline void leave(struct compensator *compensator)
{
	uint64_t unpaid = compensator->debts.items[--compensator->debts.count];

	*vector_last(&compensator->debts) += MIN(unpaid, compensator->costs.rounding);
}

void compensator_measure(struct compensator *compensator, struct event *events, size_t count)
{
	struct removal now = *vector_last(&compensator->removals);

	vector_reserve(&compensator->removals, count + 1);
	compensator->removals.items[0] = now;
	compensator->removals.count = count + 1;
	for (size_t i = 0; i < count; i++) {
		struct event *event = &events[i];

		now.removed += pay(compensator, time_without_pause(event, now.time));
		now.time = event->time;
		compensator->removals.items[i + 1] = now;
		if (now.time <= compensator->from)
			compensator->removed_before_from = now.removed;
		if (event->kind == EVENT_ENTRY) {
			/* The filter may hold the entry back beyond this batch. */
			event->self = now.removed;
			enter(compensator, event);
		} else if (event->kind == EVENT_EXIT) {
			leave(compensator);
		} else if (event->kind != EVENT_MARK) {
			compensator->is_suspended = event->kind == EVENT_SUSPEND;
		}
	}
}

static inline uint64_t less(uint64_t amount, uint64_t part)
{
	return amount - MIN(part, amount);
}

static inline void shorten(struct compensator *compensator, struct event *exit, uint64_t removed)
{
	const struct shown_call call = compensator->shown.items[--compensator->shown.count];
	uint64_t in_call = less(removed, call.removed_before);
	uint64_t in_self = MIN(less(in_call, call.removed_in_callees), exit->self);

	/* Where a window cuts a call, its self time may be too short. The sums must still agree. */
	in_call = call.removed_in_callees + in_self;
	exit->self -= in_self;
	exit->duration -= in_call;
	vector_last(&compensator->shown)->removed_in_callees += in_call;
}

void compensator_apply(struct compensator *compensator, struct batch *kept)
{
	const struct removal *removal = compensator->removals.items;
	const struct removal *last = vector_last(&compensator->removals);

	vector_reserve(&compensator->events, kept->count);
	for (size_t i = 0; i < kept->count; i++) {
		struct event *event = &compensator->events.items[i];

		*event = kept->events[i];
		if (event->kind == EVENT_ENTRY) {
			*vector_add(&compensator->shown) = (struct shown_call){
				MAX(event->self, compensator->removed_before_from), 0};
			event->self = 0;
		} else if (event->kind == EVENT_EXIT) {
			while (removal < last && removal[1].time <= event->time)
				removal++;
			shorten(compensator, event, removal->removed);
		}
	}
	kept->events = compensator->events.items;
}
