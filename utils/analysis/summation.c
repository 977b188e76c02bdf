#include "utils/analysis/summation.h"

#include "utils/analysis/estimates.h"
#include "utils/base/map.h"

struct part {
	const struct summation *summation;
	const struct reader *reader;
	void *sums;
	struct estimates estimates;
};

static bool take_batch(void *context, const struct batch *batch)
{
	struct part *part = context;

	if (part->reader->estimates)
		estimates_add(&part->estimates, part->reader->trace, batch);
	return part->summation->take(part->sums, batch);
}

/* Its events have no flags, so none is estimated. */
static size_t take_run(void *context, uint32_t stream, struct decoder *decoder, size_t most)
{
	const struct part *part = context;

	return part->summation->shortcut(part->sums, stream, decoder, most);
}

struct error *summation_run(const struct summation *summation, const struct reader *reader,
			    void *whole)
{
	struct part parts[READER_MAX_PARTS];
	void *contexts[READER_MAX_PARTS];
	size_t count = reader_part_count(reader);
	struct reader hurried = *reader;

	hurried.shortcut = summation->shortcut ? take_run : NULL;
	count = MIN(count, summation->max_parts);
	for (size_t i = 0; i < count; i++) {
		parts[i] = (struct part){.summation = summation,
					 .reader = reader,
					 .sums = i ? summation->create_part(whole) : whole};
		contexts[i] = &parts[i];
	}

	struct error *error = reader_in_parts(&hurried, take_batch, contexts, count);

	for (size_t i = 1; i < count; i++)
		summation->absorb_part(whole, parts[i].sums);
	if (!reader->estimates)
		return error;
	estimates_deinit(reader->estimates);
	for (size_t i = 0; i < count; i++)
		estimates_absorb(reader->estimates, &parts[i].estimates);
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
