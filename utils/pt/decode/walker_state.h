/* What the walker's two halves share: one follows branches, the other handles events. */
#pragma once

#include "utils/pt/decode/walker.h"
#include "utils/pt/return_stack.h"

struct walker {
	const struct walk_settings *settings;
	const struct segment *segment;
	uint8_t *packets;
	struct pt_query_decoder *query;
	int status; /* of the last query */
	bool is_done;
	struct pt_event event; /* waits for the code to reach it, if `has_event` */
	bool has_event;
	bool is_aborting;
	uint64_t packets_told;

	uint64_t address; /* of the next instruction; 0 while tracing is off or the way is lost */
	uint32_t thread;
	uint32_t space;
	uint32_t blocks_unasked; /* since the last query: an endless loop asks nothing */
	struct return_stack returns;

	uint64_t tsc;
	uint64_t time;
	size_t first_untimed;  /* from this step on, `time` holds `instructions` as it was then */
	uint64_t instructions; /* since the time last changed */
	struct block_cache *cache;
	step_vector *steps;
};

void walker_add(struct walker *walker, struct step step);
/* The steps so far ended at this TSC. */
void walker_set_time(struct walker *walker, uint64_t tsc);
/* Finds out which thread goes on at an address. */
void walker_resume(struct walker *walker, uint64_t address);
void walker_lose_way(struct walker *walker, enum gap_reason reason, uint64_t address);

/* The block at the walker's address. NULL, after a gap, if it is unknown. */
const struct block *walker_block(struct walker *walker);
/* Runs the first `count` instructions of the block, and goes on at `next`. */
void walker_run(struct walker *walker, const struct block *block, unsigned int count,
		uint64_t next);
/* Where a block leads if the code alone tells, or 0. */
uint64_t block_successor(const struct block *block);

enum approach {
	APPROACH_ARRIVED,
	APPROACH_NEARER,
	APPROACH_BLOCKED, /* by a branch that needs packets, or by a gap */
};

/* Goes one block at most towards an instruction, without packets. */
enum approach walker_approach(struct walker *walker, uint64_t address);

/* Applies the event, or runs one block towards it. */
void walker_pursue_event(struct walker *walker);
