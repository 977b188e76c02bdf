#include "utils/pt/decode/segment.h"

#define SEGMENT_SIZE (16 << 10)
#define SEARCH_SIZE 6144
/* More than a PSB and the packets that belong to it. */
#define SYNC_MAX_SIZE 512

struct sync_point {
	uint64_t position;
	uint64_t tsc;     /* or 0 */
	uint64_t address; /* or 0 */
};

struct pt_config packet_config(const struct recording *recording, uint8_t *packets, size_t size)
{
	struct pt_config config = recording->config;

	config.begin = packets;
	config.end = packets + size;
	return config;
}

static void read_status_packets(struct pt_packet_decoder *decoder, struct sync_point *point)
{
	struct pt_packet packet;

	while (pt_pkt_next(decoder, &packet, sizeof(packet)) > 0 && packet.type != ppt_psbend &&
	       packet.type != ppt_ovf) {
		const struct pt_packet_ip *ip = &packet.payload.ip;

		if (packet.type == ppt_tsc)
			point->tsc = packet.payload.tsc.tsc;
		if (packet.type == ppt_fup)
			point->address = ip->ipc == pt_ipc_sext_48
						 ? (uint64_t)((int64_t)(ip->ip << 16) >> 16)
						 : ip->ip;
	}
}

/* The first that starts from `position` on and before `end`. */
static bool find_sync(const struct recording *recording, const struct packet_buffer *buffer,
		      uint64_t position, uint64_t end, struct sync_point *point)
{
	uint8_t packets[SEARCH_SIZE + SYNC_MAX_SIZE];

	for (; position < end; position += SEARCH_SIZE) {
		size_t size = MIN(sizeof(packets), end - position);
		struct pt_config config = packet_config(recording, packets, size);
		struct pt_packet_decoder *decoder = pt_pkt_alloc_decoder(&config);
		uint64_t offset = UINT64_MAX;

		recording_read_packets(recording, buffer, position, size, packets);
		if (pt_pkt_sync_forward(decoder) >= 0)
			pt_pkt_get_sync_offset(decoder, &offset);
		if (offset < SEARCH_SIZE) {
			*point = (struct sync_point){.position = position + offset};
			read_status_packets(decoder, point);
		}
		pt_pkt_free_decoder(decoder);
		if (offset < SEARCH_SIZE)
			return true;
	}
	return false;
}

uint64_t buffer_start_time(const struct recording *recording, const struct packet_buffer *buffer)
{
	const struct packet_span *last = buffer->spans.count ? vector_last(&buffer->spans) : NULL;
	struct sync_point point;

	if (!last || !find_sync(recording, buffer, 0, last->position + last->size, &point) ||
	    !point.tsc)
		return UINT64_MAX;
	return recording_time(recording, point.tsc, buffer->spans.items->reference);
}

/* Cuts a stretch in which nothing was lost. `segment` is the one before, and then the last. */
static void cut_stretch(const struct recording *recording, struct segment *segment, uint64_t start,
			uint64_t end, segment_vector *segments)
{
	struct sync_point point;
	bool has_more = find_sync(recording, segment->buffer, start, end, &point);

	while (has_more) {
		segment->position = point.position;
		segment->reference = packet_buffer_span(segment->buffer, point.position)->reference;
		if (recording->has_time && point.tsc) {
			uint64_t time = recording_time(recording, point.tsc, segment->reference);

			segment->start_time = MAX(segment->start_time, MIN(time, INT64_MAX));
		}
		has_more = find_sync(recording, segment->buffer, point.position + SEGMENT_SIZE, end,
				     &point);
		segment->size = (has_more ? point.position : end) - segment->position;
		segment->end_address = has_more ? point.address : 0;
		vector_push(segments, *segment);
		segment->follows_loss = false;
		start = end;
	}
	segment->follows_loss |= start < end;
}

void find_segments(const struct recording *recording, const struct packet_buffer *buffer,
		   segment_vector *segments)
{
	struct segment segment = {.buffer = buffer, .end_time = UINT64_MAX};
	const struct packet_span *spans = buffer->spans.items;
	size_t first_segment = segments->count;

	for (size_t first = 0, last = 0; first < buffer->spans.count; first = ++last) {
		while (last + 1 < buffer->spans.count && !spans[last + 1].follows_loss)
			last++;
		segment.follows_loss |= spans[first].follows_loss;
		cut_stretch(recording, &segment, spans[first].position,
			    spans[last].position + spans[last].size, segments);
	}
	if (segment.follows_loss) {
		segment.size = 0;
		vector_push(segments, segment);
	}
	for (size_t i = first_segment; i + 1 < segments->count; i++) {
		uint64_t next_time = segments->items[i + 1].start_time;

		if (next_time > segments->items[i].start_time)
			segments->items[i].end_time = next_time;
	}
}
