#include "utils/trace/reading.h"

#include "utils/base/bytes.h"

static const struct {
	const char *name;
	size_t values;
} sources[COUNTER_SOURCES] = {
	[COUNTERS_STATM] = {"proc/statm", 3},
	[COUNTERS_PAGE_FAULT] = {"page-fault", 2},
	[COUNTERS_CYCLE] = {"pmu-cycle", 2},
	[COUNTERS_CACHE] = {"pmu-cache", 2},
	[COUNTERS_BRANCH] = {"pmu-branch", 2},
	[COUNTERS_TOPDOWN_CLASSIC] = {"topdown", CLASSIC_VALUES},
	[COUNTERS_TOPDOWN_1] = {"topdown", SLOTS_LEVEL_1_VALUES},
	[COUNTERS_TOPDOWN_2] = {"topdown", SLOTS_LEVEL_2_VALUES},
};

const char *counter_source_name(enum counter_source source)
{
	return sources[source].name;
}

size_t counter_source_values(enum counter_source source)
{
	return sources[source].values;
}

void reading_encode(const struct reading *reading, struct text *payload)
{
	put_varint(payload, reading->source);
	put_varint(payload, reading->is_change);
	put_varint(payload, reading->state);
	if (reading->state != READING_TAKEN)
		return;
	put_varint(payload, reading->coverage);
	for (size_t i = 0; i < sources[reading->source].values; i++) {
		int64_t value = reading->values[i];

		put_varint(payload, (uint64_t)value << 1 ^ (uint64_t)(value >> 63));
	}
}

bool reading_decode(const struct event *event, struct reading *reading)
{
	if (!is_reading_mark(event))
		return false;

	struct bytes bytes = bytes_of(event->payload, event->payload_size);
	uint64_t source = bytes_varint(&bytes);
	bool is_change = bytes_varint(&bytes);
	uint64_t state = bytes_varint(&bytes);

	if (source >= COUNTER_SOURCES || state >= READING_STATES)
		return false;
	*reading = (struct reading){.source = source, .state = state, .is_change = is_change};
	if (state != READING_TAKEN)
		return !bytes.failed;
	reading->coverage = bytes_varint(&bytes);
	for (size_t i = 0; i < sources[source].values; i++) {
		uint64_t folded = bytes_varint(&bytes);

		reading->values[i] = (int64_t)(folded >> 1 ^ -(folded & 1));
	}
	return !bytes.failed;
}
