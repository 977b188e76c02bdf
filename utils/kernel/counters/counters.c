#include "utils/kernel/counters/counters.h"

#include <math.h>

#include "utils/base/memory.h"

/* A ring's words hold 56 bits of each number. */
#define LOST_BITS 8

static struct error *add_source(struct counter_setup *setup, enum counter_source source)
{
	setup->sources |= COUNTER_BIT(source);
	if (source == COUNTERS_STATM && access("/proc/thread-self/statm", R_OK) != 0)
		return error_create(ERROR_UNSUPPORTED, "there is no such file; mount /proc");
	if (!is_perf_source(source))
		return NULL;
	pmu_events_find(PMU_DEVICES, source, &setup->events[source]);
	return pmu_events_try(&setup->events[source]);
}

static struct error *add_topdown(struct counter_setup *setup, unsigned int level)
{
	struct pmu_events events;

	TRY(pmu_events_find_topdown(PMU_DEVICES, level, &events));
	setup->events[events.source] = events;
	setup->topdown = COUNTER_BIT(events.source);
	setup->sources |= setup->topdown;
	return pmu_events_try(&events);
}

struct error *counter_setup_init(struct counter_setup *setup, unsigned int sources,
				 unsigned int topdown_level)
{
	*setup = (struct counter_setup){0};
	for (enum counter_source source = 0; source < COUNTER_SOURCES; source++) {
		if (sources & COUNTER_BIT(source))
			TRY(error_wrap(add_source(setup, source), "read=%s",
				       counter_source_name(source)));
	}
	if (!topdown_level)
		return NULL;
	return error_wrap(add_topdown(setup, topdown_level), "--topdown%s",
			  topdown_level == 2 ? "=2" : "");
}

void counter_setup_write_facts(const struct counter_setup *setup, struct trace_writer *writer)
{
	AUTO_TEXT struct text names = {0};

	for (enum counter_source source = 0; source < COUNTER_SOURCES; source++) {
		if (setup->sources & COUNTER_BIT(source))
			text_printf(&names, "%s%s%s", names.length ? ", " : "",
				    counter_source_name(source),
				    source == COUNTERS_TOPDOWN_2 ? "=2" : "");
	}
	if (names.length)
		trace_writer_add_fact(writer, &(struct trace_fact){"process", FACT_COUNTERS,
								   text_string(&names)});
}

static int64_t change_of(const struct raw_reading *from, const struct raw_reading *to, size_t index)
{
	return (int64_t)((to->numbers[index] - from->numbers[index]) << LOST_BITS) >> LOST_BITS;
}

/* A group that shares the PMU counts for a part of the time, which is taken to be typical. */
static void scale_up(const struct pmu_events *events, int64_t enabled, int64_t running,
		     struct reading *reading)
{
	if (running <= 0) {
		reading->state = READING_NOT_RUNNING;
		return;
	}

	double share = running < enabled ? (double)running / (double)enabled : 1;

	reading->coverage = (uint32_t)(share * FULL_COVERAGE);
	for (size_t i = 0; i < events->group.count; i++)
		reading->values[i] =
			llround((double)reading->values[i] * events->scales[i] / share);
}

static struct reading subtract(const struct counter_setup *setup, const struct raw_reading *from,
			       const struct raw_reading *to)
{
	struct reading reading = {.source = to->source, .coverage = FULL_COVERAGE};

	for (size_t i = 0; i < counter_source_values(to->source); i++)
		reading.values[i] = change_of(from, to, READING_VALUES + i);
	if (is_perf_source(to->source))
		scale_up(&setup->events[to->source], change_of(from, to, READING_TIME_ENABLED),
			 change_of(from, to, READING_TIME_RUNNING), &reading);
	return reading;
}

struct reading reading_at_entry(const struct counter_setup *setup, const struct raw_reading *entry)
{
	if (!entry->is_taken)
		return (struct reading){.source = entry->source, .state = READING_FAILED};
	return subtract(setup, &(struct raw_reading){0}, entry);
}

static enum reading_state state_of_pair(const struct raw_reading *entry,
					const struct raw_reading *exit)
{
	if (!entry || !exit)
		return entry ? READING_NO_EXIT : READING_NO_ENTRY;
	if (!entry->is_taken || !exit->is_taken)
		return READING_FAILED;
	if (entry->numbers[READING_IDENTITY] != exit->numbers[READING_IDENTITY])
		return READING_REPLACED;
	return READING_TAKEN;
}

struct reading reading_of_change(const struct counter_setup *setup, const struct raw_reading *entry,
				 const struct raw_reading *exit)
{
	struct reading reading = {.source = (entry ?: exit)->source,
				  .state = state_of_pair(entry, exit)};

	if (reading.state == READING_TAKEN)
		reading = subtract(setup, entry, exit);
	reading.is_change = true;
	return reading;
}
