#include "utils/trace/history.h"

#include "utils/base/map.h"
#include "utils/trace/catalog.h"
#include "utils/trace/store.h"

struct kept_chunk {
	uint32_t users;
	struct kept_chunk *next; /* the history's own */
	struct chunk_header header;
	uint64_t previous_time;
	char columns[];
};

struct history {
	uint64_t room;
	uint64_t used;
	uint64_t added;
	uint64_t forgotten;
	struct kept_chunk *oldest;
	struct kept_chunk *newest;
};

/* A snapshot numbers its streams, their chunks and their events afresh. */
struct kept_stream {
	struct stream_record record;
	uint32_t chunk_count;
};

struct snapshot {
	struct text meta;
	VECTOR(struct kept_chunk *) chunks;
	VECTOR(struct kept_stream) streams;
	struct map stream_ids;
	uint64_t start_time;
};

static size_t size_of(const struct kept_chunk *chunk)
{
	return sizeof(*chunk) + chunk->header.chunk.file_size;
}

static struct kept_chunk *keep(const struct chunk_header *header, const struct text *columns,
			       uint64_t previous_time)
{
	struct kept_chunk *chunk = xreallocarray(NULL, 1, sizeof(*chunk) + columns->length);

	*chunk = (struct kept_chunk){.users = 1, .header = *header, .previous_time = previous_time};
	memcpy(chunk->columns, columns->data, columns->length);
	return chunk;
}

/* A snapshot may be written and destroyed on another thread. */
static void let_go(struct kept_chunk *chunk)
{
	if (!__atomic_sub_fetch(&chunk->users, 1, __ATOMIC_ACQ_REL))
		free(chunk);
}

struct history *history_create(uint64_t size)
{
	return xmemdup(&(struct history){.room = size}, sizeof(struct history));
}

static void forget_oldest(struct history *history)
{
	struct kept_chunk *chunk = history->oldest;

	history->oldest = chunk->next;
	history->used -= size_of(chunk);
	history->forgotten++;
	let_go(chunk);
}

void history_destroy(struct history *history)
{
	while (history && history->oldest)
		forget_oldest(history);
	free(history);
}

void history_add(struct history *history, const struct chunk_header *header,
		 const struct text *columns, uint64_t previous_time)
{
	struct kept_chunk *chunk = keep(header, columns, previous_time);

	while (history->oldest && history->used + size_of(chunk) > history->room)
		forget_oldest(history);
	if (history->oldest)
		history->newest->next = chunk;
	else
		history->oldest = chunk;
	history->newest = chunk;
	history->used += size_of(chunk);
	history->added++;
}

uint64_t history_added(const struct history *history)
{
	return history->added;
}

uint64_t history_forgotten(const struct history *history)
{
	return history->forgotten;
}

static void add_chunk(struct snapshot *snapshot, struct kept_chunk *chunk)
{
	const struct chunk_header *header = &chunk->header;

	vector_push(&snapshot->chunks, chunk);
	snapshot->start_time = MIN(snapshot->start_time, header->chunk.start_time);
	if (snapshot_has_stream(snapshot, header->stream))
		return;
	map_set(&snapshot->stream_ids, header->stream, snapshot->streams.count);
	*vector_add(&snapshot->streams) = (struct kept_stream){
		.record.thread = header->chunk.first_thread,
		.record.fiber = header->fiber,
		.record.is_closed = true,
		.record.start_time = header->chunk.sequence ? chunk->previous_time : 0,
	};
}

struct snapshot *snapshot_create(const struct history *history, const struct text *meta)
{
	struct snapshot *snapshot = xcalloc(1, sizeof(*snapshot));

	snapshot->start_time = MAX_TIME;
	text_append(&snapshot->meta, meta->data, meta->length);
	for (struct kept_chunk *chunk = history->oldest; chunk; chunk = chunk->next) {
		__atomic_add_fetch(&chunk->users, 1, __ATOMIC_RELAXED);
		add_chunk(snapshot, chunk);
	}
	return snapshot;
}

void snapshot_destroy(struct snapshot *snapshot)
{
	vector_for_each(chunk, &snapshot->chunks)
		let_go(*chunk);
	vector_deinit(&snapshot->chunks);
	vector_deinit(&snapshot->streams);
	map_deinit(&snapshot->stream_ids);
	text_deinit(&snapshot->meta);
	free(snapshot);
}

uint64_t snapshot_start_time(const struct snapshot *snapshot)
{
	return snapshot->start_time;
}

bool snapshot_has_stream(const struct snapshot *snapshot, uint32_t stream)
{
	return map_find(&snapshot->stream_ids, stream);
}

void snapshot_add(struct snapshot *snapshot, const struct chunk_header *header,
		  const struct text *columns, uint64_t previous_time)
{
	add_chunk(snapshot, keep(header, columns, previous_time));
}

void snapshot_add_fact(struct snapshot *snapshot, const struct trace_fact *fact)
{
	put_fact(&snapshot->meta, fact);
}

/* Returns the number of events that could not be written. */
static uint64_t write_chunk(struct snapshot *snapshot, const struct kept_chunk *chunk,
			    struct store *store)
{
	struct chunk_header header = chunk->header;
	AUTO_TEXT struct text records = {0};

	header.stream = *map_find(&snapshot->stream_ids, header.stream);

	struct kept_stream *stream = &snapshot->streams.items[header.stream];

	header.chunk.sequence = stream->chunk_count++;
	header.chunk.earlier_events = stream->record.event_count;
	stream->record.event_count += header.chunk.event_count;
	put_chunk_header(&records, &header);
	text_append(&records, chunk->columns, header.chunk.file_size);
	if (!store_append(store, FILE_EVENTS, &records))
		return header.chunk.event_count;
	store->written_events += header.chunk.event_count;
	return 0;
}

static void write_streams(struct snapshot *snapshot, struct store *store)
{
	for (uint32_t id = 0; id < snapshot->streams.count; id++) {
		struct stream_record *record = &snapshot->streams.items[id].record;

		if (record->start_time)
			record->start_time = MAX(record->start_time, snapshot->start_time);
		put_stream(&snapshot->meta, id, record);
	}
	store_append(store, FILE_META, &snapshot->meta);
}

struct error *snapshot_write(struct snapshot *snapshot, const char *directory,
			     struct trace_status *status)
{
	struct store store;

	TRY(store_init(&store, directory));
	store_append(&store, FILE_META, &snapshot->meta);
	vector_for_each(chunk, &snapshot->chunks)
		status->losses[LOSS_UNWRITTEN] += write_chunk(snapshot, *chunk, &store);
	write_streams(snapshot, &store);
	status->finished = true;
	store_status(&store, status);
	return store_deinit(&store);
}
