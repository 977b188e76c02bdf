#define ZSTD_STATIC_LINKING_ONLY /* for ZSTD_c_literalCompressionMode, which may be refused */
#include "utils/trace/chunk.h"

#include "utils/trace/files.h"

#define COMPRESSION_LEVEL 1
#define SMALLEST_TO_COMPRESS 64
#define SHORTEST_MATCH 7
#define ALWAYS_HUFFMAN 1 /* its name differs between versions of zstd */

void put_chunk_header(struct text *out, const struct chunk_header *header)
{
	const struct trace_chunk *chunk = &header->chunk;
	size_t start = record_begin(out, RECORD_CHUNK);

	put_varint(out, header->stream);
	put_varint(out, header->fiber);
	put_varint(out, chunk->sequence);
	put_varint(out, chunk->flags);
	put_varint(out, chunk->earlier_events);
	put_varint(out, chunk->event_count);
	put_varint(out, chunk->clock_step);
	put_varint(out, chunk->start_time);
	put_varint(out, chunk->end_time - chunk->start_time);
	put_varint(out, chunk->first_thread);
	put_varint(out, chunk->last_thread);
	put_varint(out, header->function_count);
	put_varint(out, header->thread_count);
	put_varint(out, chunk->file_size);
	record_end(out, start);
}

bool chunk_header_parse(struct bytes body, struct chunk_header *header)
{
	struct trace_chunk *chunk = &header->chunk;

	header->stream = bytes_varint32(&body);
	header->fiber = bytes_varint32(&body);
	chunk->sequence = bytes_varint32(&body);
	chunk->flags = (uint32_t)bytes_varint(&body);
	chunk->earlier_events = bytes_varint(&body);
	chunk->event_count = bytes_varint32(&body);
	chunk->clock_step = bytes_varint32(&body);
	chunk->start_time = bytes_varint(&body);
	chunk->end_time = chunk->start_time + bytes_varint(&body);
	chunk->first_thread = bytes_varint32(&body);
	chunk->last_thread = bytes_varint32(&body);
	header->function_count = bytes_varint32(&body);
	header->thread_count = bytes_varint32(&body);
	chunk->file_size = bytes_varint32(&body);

	return !body.failed && chunk->event_count && chunk->event_count <= CHUNK_MAX_EVENTS &&
	       chunk->earlier_events <= (uint64_t)chunk->sequence * CHUNK_MAX_EVENTS &&
	       chunk->clock_step && chunk->clock_step <= MAX_CLOCK_STEP &&
	       chunk->start_time <= chunk->end_time && chunk->end_time <= MAX_TIME &&
	       MAX(chunk->first_thread, chunk->last_thread) < header->thread_count &&
	       chunk->file_size <= RECORD_HEADER_SIZE + RECORD_MAX_BODY;
}

static ZSTD_CCtx *create_compressor(void)
{
	ZSTD_CCtx *compressor = ZSTD_createCCtx();

	if (!compressor)
		abort();
	ZSTD_CCtx_setParameter(compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
	return compressor;
}

/*
 * Time deltas are noise around a few values, and the matches in them are chance. Without a search
 * for matches they get a fifth smaller, and pack and unpack three times as fast.
 */
static void tune(ZSTD_CCtx *compressor, enum column column)
{
	bool can_skip_search = !ZSTD_isError(
		ZSTD_CCtx_setParameter(compressor, ZSTD_c_literalCompressionMode, ALWAYS_HUFFMAN));
	bool skips_search = column == COLUMN_DELTAS && can_skip_search;

	/* At this level the target length is the step of the search. 0 stands for the default. */
	ZSTD_CCtx_setParameter(compressor, ZSTD_c_targetLength,
			       skips_search ? CHUNK_MAX_EVENTS : 0);
	ZSTD_CCtx_setParameter(compressor, ZSTD_c_hashLog, skips_search ? ZSTD_HASHLOG_MIN : 0);
	ZSTD_CCtx_setParameter(compressor, ZSTD_c_minMatch,
			       column == COLUMN_CODES ? SHORTEST_MATCH : 0);
}

static void put_column(struct text *out, ZSTD_CCtx *compressor, const struct text *column)
{
	/* The stored size goes in front of the frame, and is known only after it. */
	const size_t lead = 1 + VARINT_MAX_SIZE;
	char *frame = text_reserve(out, lead + column->length) + lead;
	size_t size = 0;

	if (column->length >= SMALLEST_TO_COMPRESS)
		size = ZSTD_compress2(compressor, frame, column->length, column->data,
				      column->length);
	if (!size || ZSTD_isError(size)) {
		put_varint(out, ENCODING_PLAIN);
		put_blob(out, column->data, column->length);
		return;
	}
	put_varint(out, ENCODING_ZSTD);
	put_varint(out, size);
	memmove(out->data + out->length, frame, size);
	out->length += size;
}

void chunk_packer_deinit(struct chunk_packer *packer)
{
	if (packer->compressor)
		ZSTD_freeCCtx(TAKE(packer->compressor));
}

void put_chunk_columns(struct text *out, struct chunk_packer *packer,
		       const struct text columns[COLUMNS])
{
	size_t start = record_begin(out, RECORD_COLUMNS);

	for (size_t id = 0; id < COLUMNS; id++) {
		if (!columns[id].length)
			continue;
		put_varint(out, id);
		put_varint(out, columns[id].length);
		if (columns[id].length >= SMALLEST_TO_COMPRESS) {
			packer->compressor = packer->compressor ?: create_compressor();
			tune(packer->compressor, id);
		}
		put_column(out, packer->compressor, &columns[id]);
	}
	record_end(out, start);
}

void chunk_data_deinit(struct chunk_data *data)
{
	text_deinit(&data->storage);
	*data = (struct chunk_data){0};
}

void chunk_loader_deinit(struct chunk_loader *loader)
{
	ZSTD_freeDCtx(loader->decompressor);
	text_deinit(&loader->record);
	loader->decompressor = NULL;
}

struct packed_column {
	uint64_t size;
	uint64_t encoding;
	struct bytes stored;
};

static bool find_columns(struct bytes body, struct packed_column packed[COLUMNS])
{
	while (body.left) {
		uint64_t id = bytes_varint(&body);
		struct packed_column column;

		column.size = bytes_varint(&body);
		column.encoding = bytes_varint(&body);
		column.stored = bytes_blob(&body);
		if (id >= COLUMNS)
			continue;
		if (column.size > COLUMN_MAX_SIZE)
			return false;
		packed[id] = column;
	}
	return !body.failed;
}

static bool unpack(struct chunk_loader *loader, const struct packed_column *column, char *out)
{
	const struct bytes *stored = &column->stored;

	if (!column->size)
		return true;
	if (column->encoding == ENCODING_PLAIN && stored->left == column->size) {
		memcpy(out, stored->next, stored->left);
		return true;
	}
	if (column->encoding != ENCODING_ZSTD)
		return false;
	if (!loader->decompressor)
		loader->decompressor = ZSTD_createDCtx();
	if (!loader->decompressor)
		abort();
	return ZSTD_decompressDCtx(loader->decompressor, out, column->size, stored->next,
				   stored->left) == column->size;
}

/* Thousands of streams may each hold a chunk, so one large chunk must not leave a large buffer. */
static char *fit_storage(struct text *storage, size_t size)
{
	if (storage->capacity / 4 > size)
		text_deinit(storage);
	return text_reserve(storage, size);
}

static bool unpack_all(struct chunk_loader *loader, const struct packed_column packed[COLUMNS],
		       struct chunk_data *data)
{
	size_t total = 0;

	for (size_t id = 0; id < COLUMNS; id++)
		total += packed[id].size;
	char *next = fit_storage(&data->storage, total);
	for (size_t id = 0; id < COLUMNS; id++) {
		if (!unpack(loader, &packed[id], next))
			return false;
		data->columns[id] = bytes_of(next, packed[id].size);
		next += packed[id].size;
	}
	return true;
}

bool chunk_load(struct chunk_loader *loader, const struct trace *trace,
		const struct trace_chunk *chunk, struct chunk_data *data)
{
	char *buffer = text_reserve(&loader->record, chunk->file_size);
	size_t size = read_at(trace->files->fds[FILE_EVENTS], buffer, chunk->file_size,
			      chunk->file_offset);
	struct packed_column packed[COLUMNS] = {0};
	struct record record;

	return record_parse(buffer, size, &record) && record.kind == RECORD_COLUMNS &&
	       find_columns(record.body, packed) &&
	       packed[COLUMN_CODES].size == chunk->event_count * sizeof(uint16_t) &&
	       packed[COLUMN_DELTAS].size == chunk->event_count && unpack_all(loader, packed, data);
}
