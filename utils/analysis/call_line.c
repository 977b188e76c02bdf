#include "utils/analysis/call_line.h"

void line_maker_deinit(struct line_maker *maker)
{
	text_deinit(&maker->held_payload);
}

static inline void emit(const struct line_maker *maker, enum line_kind kind, uint32_t stream,
			const struct event *first, const struct event *exit)
{
	maker->take(maker->context, &(struct call_line){kind, stream, first, exit, 1});
}

void line_maker_flush(struct line_maker *maker)
{
	if (maker->is_holding)
		emit(maker, LINE_OPEN, maker->held_stream, &maker->held, NULL);
	maker->is_holding = false;
}

static void hold(struct line_maker *maker, uint32_t stream, const struct event *entry)
{
	maker->is_holding = true;
	maker->held_stream = stream;
	if (entry == &maker->held)
		return;
	maker->held = *entry;
	maker->held_payload.length = 0;
	text_append(&maker->held_payload, entry->payload, entry->payload_size);
	maker->held.payload = (const uint8_t *)maker->held_payload.data;
}

static bool makes_leaf(const struct line_maker *maker, const struct event *next)
{
	return next->kind == EVENT_EXIT && !(next->flags & ~(EVENT_ESTIMATED | EVENT_WEIGHTED)) &&
	       (!maker->no_merge ||
		maker->trace->functions.items[next->function].origin == ORIGIN_TRACEPOINT);
}

/* A call that ends at the first instant of a time window, or begins at its last. */
static bool only_touches_window(const struct event *exit)
{
	unsigned int edges = exit->flags & (EVENT_EARLIER | EVENT_LATER);

	return exit->kind == EVENT_EXIT && !exit->duration &&
	       (edges == EVENT_EARLIER || edges == EVENT_LATER);
}

static void add_events(struct line_maker *maker, uint32_t stream, const struct event *event,
		       const struct event *end)
{
	const struct event *entry = maker->is_holding ? &maker->held : NULL;

	maker->is_holding = false;
	for (; event < end; event++) {
		if (!entry && maker->take_run)
			event += maker->take_run(maker->context,
						 &(struct batch){stream, event, end - event});
		if (event == end)
			break;
		if (event->kind == EVENT_SUSPEND || event->kind == EVENT_RESUME ||
		    is_unlisted_mark(event))
			continue;
		if (entry && makes_leaf(maker, event)) {
			emit(maker, LINE_LEAF, stream, TAKE(entry), event);
			continue;
		}
		if (entry && UNLIKELY(only_touches_window(event))) {
			entry = NULL;
			continue;
		}
		if (entry)
			emit(maker, LINE_OPEN, stream, TAKE(entry), NULL);
		if (event->kind == EVENT_ENTRY)
			entry = event;
		else if (event->kind == EVENT_EXIT)
			emit(maker, LINE_CLOSE, stream, event, event);
		else
			emit(maker, LINE_MARK, stream, event, NULL);
	}
	if (entry)
		hold(maker, stream, entry);
}

void line_maker_add(struct line_maker *maker, const struct batch *batch)
{
	const struct event *end = batch->events + batch->count;
	const struct event *inside = batch->events;
	size_t touching = 0;

	if (batch->stream != maker->held_stream)
		line_maker_flush(maker);
	/* A window opens with the calls around it. Those that end at once are left out. */
	while (inside < end && inside->kind == EVENT_ENTRY && inside->flags & EVENT_EARLIER)
		inside++;
	while (inside - touching > batch->events && inside + touching < end &&
	       only_touches_window(inside + touching))
		touching++;
	if (touching)
		add_events(maker, batch->stream, batch->events, inside - touching);
	add_events(maker, batch->stream, touching ? inside + touching : batch->events, end);
}

bool call_line_is_shown(const struct call_line *line)
{
	unsigned int flags = line->first->flags;

	if (line->kind == LINE_OPEN)
		return !(flags & EVENT_INHERITED) || (flags & EVENT_EARLIER);
	if (line->kind != LINE_CLOSE)
		return true;
	if (flags & EVENT_LATER)
		return !(flags & (EVENT_EARLIER | EVENT_INHERITED));
	return !(flags & EVENT_UNFINISHED);
}
