#include "utils/record/readings.h"

#include "utils/record/stack.h"

static bool begin_reading(struct arrived_readings *arrived, union reading_header header)
{
	if (header.source >= COUNTER_SOURCES)
		return false;

	bool starts_afresh = header.site != arrived->header.site;

	vector_for_each(earlier, &arrived->all)
		starts_afresh |= earlier->source == header.source;
	if (starts_afresh)
		arrived->all.count = 0;
	*vector_add(&arrived->all) = (struct raw_reading){.source = header.source};
	arrived->header = header;
	arrived->numbers_seen = 0;
	return true;
}

bool readings_take_note(struct arrived_readings *arrived, uint64_t word)
{
	if (word_detail(word) == NOTE_READING)
		return begin_reading(arrived, (union reading_header){word_value(word)});
	if (word_detail(word) != NOTE_COUNT || !arrived->all.count ||
	    arrived->numbers_seen == READING_NUMBERS)
		return false;

	struct raw_reading *reading = vector_last(&arrived->all);

	reading->numbers[arrived->numbers_seen++] = word_value(word);
	reading->is_taken = arrived->numbers_seen == arrived->header.count;
	return true;
}

const struct arrived_readings *readings_for(const struct arrived_readings *arrived, uint32_t site)
{
	bool is_whole = arrived->all.count && arrived->numbers_seen == arrived->header.count;

	return is_whole && arrived->header.site == site ? arrived : NULL;
}

static void add_mark(struct stack *stack, struct outlet *outlet, struct reading reading)
{
	AUTO_TEXT struct text payload = {0};

	reading_encode(&reading, &payload);
	outlet_add(outlet, &stack->stream,
		   &(struct event){.kind = EVENT_MARK,
				   .function = MARK_READING,
				   .time = stack->last_time,
				   .thread = stack->stream.thread,
				   .payload = (const uint8_t *)payload.data,
				   .payload_size = payload.length});
}

/* The fast loop may have ended a call without coming by here. */
static void forget_from(open_readings *open, size_t depth)
{
	while (open->count && vector_last(open)->depth >= depth)
		open->count--;
}

void readings_enter(struct stack *stack, struct outlet *outlet,
		    const struct arrived_readings *arrived)
{
	struct frame *frame = stack_top(stack);

	frame->plain_exit = 0;
	forget_from(&stack->readings, stack->frames.count);
	vector_for_each(raw, &arrived->all) {
		*vector_add(&stack->readings) =
			(struct open_reading){stack->frames.count, frame->function, *raw};
		if (!is_topdown_source(raw->source))
			add_mark(stack, outlet, reading_at_entry(outlet->counters, raw));
	}
}

static const struct raw_reading *find_at_entry(const struct stack *stack,
					       enum counter_source source)
{
	for (size_t i = stack->readings.count; i--;) {
		const struct open_reading *open = &stack->readings.items[i];

		if (open->depth < stack->frames.count)
			break;
		if (open->raw.source == source && open->function == stack_top(stack)->function)
			return &open->raw;
	}
	return NULL;
}

static const struct raw_reading *find_at_exit(const struct arrived_readings *arrived,
					      enum counter_source source)
{
	for (size_t i = 0; arrived && i < arrived->all.count; i++) {
		if (arrived->all.items[i].source == source)
			return &arrived->all.items[i];
	}
	return NULL;
}

void readings_leave(struct stack *stack, struct outlet *outlet,
		    const struct arrived_readings *arrived, uint64_t time)
{
	forget_from(&stack->readings, stack->frames.count + 1);
	stack->last_time = MAX(stack->last_time, time);
	for (enum counter_source source = 0; source < COUNTER_SOURCES; source++) {
		const struct raw_reading *entry = find_at_entry(stack, source);
		const struct raw_reading *exit = find_at_exit(arrived, source);

		if (!entry && !exit)
			continue;

		struct reading change = reading_of_change(outlet->counters, entry, exit);

		outlet->lost_readings += entry && exit && change.state != READING_TAKEN;
		add_mark(stack, outlet, change);
	}
	forget_from(&stack->readings, stack->frames.count);
}
