#include "utils/reader/feed.h"

#include "utils/trace/decoder.h"

/* Whole chunks may take this much, and slices about as much again. */
#define BUDGET ((size_t)16 << 20)
#define SMALLEST_SLICE 2048

static void account(struct feed *feed)
{
	feed->pass->held_bytes -= feed->held_bytes;
	feed->held_bytes = feed->data.storage.capacity;
	feed->pass->held_bytes += feed->held_bytes;
}

void feed_deinit(struct feed *feed)
{
	read_ahead_cancel(feed->pass->ahead, feed->order);
	chunk_data_deinit(&feed->data);
	account(feed);
}

void feed_reject(struct feed *feed)
{
	trace_note_damaged_chunk(feed->pass->trace, &feed->chunk);
	feed->given[COLUMN_DELTAS] = feed->chunk.event_count;
}

static bool load(struct feed *feed)
{
	struct pass *pass = feed->pass;
	bool is_intact = chunk_load(&pass->loader, pass->trace, &feed->chunk, &feed->data);

	if (!is_intact)
		feed_reject(feed);
	return is_intact;
}

bool feed_load(struct feed *feed, const struct trace_chunk *chunk)
{
	feed->chunk = *chunk;
	memset(feed->given, 0, sizeof(feed->given));
	return read_ahead_take(feed->pass->ahead, TAKE(feed->order), &feed->data) || load(feed);
}

void feed_announce(struct feed *feed, const struct trace_chunk *chunk)
{
	if (feed->pass->ahead)
		feed->order = read_ahead_order(feed->pass->ahead, chunk);
}

/* Shortens the columns to about `size` bytes in all, and keeps only those. */
static void keep_slice(struct feed *feed, struct bytes columns[COLUMNS], size_t size)
{
	struct chunk_data slice = {0};
	struct bytes rest[COLUMNS];
	size_t taken = 0;

	memcpy(rest, columns, sizeof(rest));
	while (taken < size && rest[COLUMN_DELTAS].left)
		taken += columns_skip_event(rest);

	char *next = text_reserve(&slice.storage, taken);
	for (size_t id = 0; id < COLUMNS; id++) {
		size_t length = columns[id].left - rest[id].left;

		columns[id] = bytes_of(memcpy(next, columns[id].next, length), length);
		next += length;
	}
	chunk_data_deinit(&feed->data);
	feed->data = slice;
}

void feed_next(struct feed *feed, struct bytes columns[COLUMNS])
{
	struct pass *pass = feed->pass;
	size_t share = MAX(BUDGET / pass->trace->streams.count, SMALLEST_SLICE);

	if (feed->given[COLUMN_DELTAS] && !load(feed))
		return;
	for (size_t id = 0; id < COLUMNS; id++) {
		columns[id] = feed->data.columns[id];
		bytes_take(&columns[id], feed->given[id]);
	}
	if (pass->held_bytes - feed->held_bytes > BUDGET && feed->data.storage.capacity > share)
		keep_slice(feed, columns, share);
	for (size_t id = 0; id < COLUMNS; id++)
		feed->given[id] += columns[id].left;
	account(feed);
}
