/* Cuts the buffers at PSB packets into pieces that can be decoded each on its own. */
#pragma once

#include "utils/pt/recording.h"

struct segment {
	const struct packet_buffer *buffer;
	uint64_t position;
	uint64_t size; /* 0 for a loss that nothing follows */
	uint64_t reference;
	uint64_t start_time;  /* both 0 in a recording without times */
	uint64_t end_time;    /* where the next one starts, or UINT64_MAX */
	uint64_t end_address; /* the same, or 0 */
	bool follows_loss;
};

typedef VECTOR(struct segment) segment_vector;

/* Appends those of one buffer, in order. */
void find_segments(const struct recording *recording, const struct packet_buffer *buffer,
		   segment_vector *segments);

/* The time of its first PSB, or UINT64_MAX. */
uint64_t buffer_start_time(const struct recording *recording, const struct packet_buffer *buffer);

/* A libipt configuration for packets in memory. */
struct pt_config packet_config(const struct recording *recording, uint8_t *packets, size_t size);
