/*
 * The latest chunks of a trace, kept in memory. Each is a checkpoint, so any of them can be the
 * first of its stream.
 */
#pragma once

#include "utils/trace/chunk.h"
#include "utils/trace/writer.h"

struct history;

struct history *history_create(uint64_t size);
void history_destroy(struct history *history);

/*
 * Copies a chunk, and forgets the oldest that no longer fit. `previous_time` is that of the
 * stream's last event before it.
 */
void history_add(struct history *history, const struct chunk_header *header,
		 const struct text *columns, uint64_t previous_time);
/* The chunks so far. */
uint64_t history_added(const struct history *history);
uint64_t history_forgotten(const struct history *history);

/* It shares the chunks with the history. `meta` has all records but those of streams. */
struct snapshot *snapshot_create(const struct history *history, const struct text *meta);
uint64_t snapshot_start_time(const struct snapshot *snapshot);
bool snapshot_has_stream(const struct snapshot *snapshot, uint32_t stream);
/* Like history_add, for a chunk that only this snapshot has. */
void snapshot_add(struct snapshot *snapshot, const struct chunk_header *header,
		  const struct text *columns, uint64_t previous_time);
