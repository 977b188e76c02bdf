#include "utils/analysis/summation.h"

#include "utils/base/map.h"

struct error *summation_run(const struct summation *summation, const struct reader *reader,
			    void *whole)
{
	void *parts[READER_MAX_PARTS] = {whole};
	size_t count = reader_part_count(reader);
	struct reader hurried = *reader;

	hurried.shortcut = summation->shortcut;
	count = MIN(count, summation->max_parts);
	for (size_t i = 1; i < count; i++)
		parts[i] = summation->create_part(whole);

	struct error *error = reader_in_parts(&hurried, summation->take, parts, count);

	for (size_t i = 1; i < count; i++)
		summation->absorb_part(whole, parts[i]);
	return error;
}

void call_pieces_join(call_pieces *pieces)
{
	struct map unended = {0}; /* from stream and depth to a call whose next piece is to come */
	size_t count = 0;

	vector_for_each(piece, pieces) {
		uint64_t place = (uint64_t)piece->stream << 32 | piece->exit.depth;
		bool goes_on = piece->exit.flags & EVENT_LATER;
		const uint64_t *begun = map_find(&unended, place);

		if (!(piece->exit.flags & EVENT_INHERITED)) {
			if (goes_on)
				map_set(&unended, place, count);
			pieces->items[count++] = *piece;
		} else if (begun) {
			struct event *whole = &pieces->items[*begun].exit;

			whole->time = piece->exit.time;
			whole->duration += piece->exit.duration;
			whole->self += piece->exit.self;
			whole->payload = piece->exit.payload;
			whole->payload_size = piece->exit.payload_size;
			whole->flags = (whole->flags & EVENT_EARLIER) |
				       (piece->exit.flags & ~(EVENT_EARLIER | EVENT_INHERITED));
			if (!goes_on)
				map_remove(&unended, place);
		}
	}
	pieces->count = count;
	map_deinit(&unended);
}
