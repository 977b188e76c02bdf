/*
 * Gives the events of a span before they are filtered. Where it starts, where it ends and where
 * chunks are missing, it adds the entries and exits that keep the calls properly nested.
 */
#pragma once

#include "utils/reader/feed.h"
#include "utils/trace/decoder.h"

struct walk {
	struct pass *pass;
	struct span span;
	size_t next_chunk;
	uint64_t position; /* the events of the stream that were decoded or given as missing */
	bool has_begun;
	bool has_ended;
	struct feed feed;
	struct decoder decoder;
	VECTOR(struct event) events;
};

void walk_init(struct walk *walk, struct pass *pass, const struct span *span);
void walk_deinit(struct walk *walk);

/* Fills `events`. False if there are none: for good if `has_ended`, or else for now. */
bool walk_next(struct walk *walk);
