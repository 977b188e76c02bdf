/*
 * Decodes one segment: follows the code from block to block, and asks libipt's query decoder
 * wherever the code alone does not tell the way.
 */
#pragma once

#include "utils/pt/decode/segment.h"
#include "utils/pt/decode/step.h"

struct walk_settings {
	const struct recording *recording;
	struct block_store *blocks;
	bool with_stretches; /* for those who need only calls and counts, which it makes faster */
	bool in_small_portions; /* saves memory where many walkers are open at once */
	bool with_packets;      /* adds STEP_PACKETS */
};

struct walker;

struct walker *walker_create(const struct walk_settings *settings, const struct segment *segment);
void walker_destroy(struct walker *walker);

/*
 * Replaces the vector's steps by the next ones, whose number is bounded. Returns false if they are
 * the last. In a recording without times, all have the time 0.
 */
bool walker_next(struct walker *walker, struct block_cache *cache, step_vector *steps);
