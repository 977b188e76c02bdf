/* A chunk on disk: a record that describes it, then a record with its columns. */
#pragma once

#include <zstd.h>

#include "utils/trace/framing.h"
#include "utils/trace/trace.h"

/* An item of the stack column. */
struct open_call {
	uint64_t tick; /* time in clock steps */
	uint32_t function;
	uint32_t flags;
};

struct chunk_header {
	uint32_t stream;
	uint32_t fiber;
	uint32_t function_count; /* its ids are below these two */
	uint32_t thread_count;
	struct trace_chunk chunk; /* `file_offset` is not stored */
};

void put_chunk_header(struct text *out, const struct chunk_header *header);
/* False if the fields make no sense. */
bool chunk_header_parse(struct bytes body, struct chunk_header *header);

/* What one thread needs to pack chunks. All zeros is ready for use. */
struct chunk_packer {
	ZSTD_CCtx *compressor;
};

void chunk_packer_deinit(struct chunk_packer *packer);
void put_chunk_columns(struct text *out, struct chunk_packer *packer,
		       const struct text columns[COLUMNS]);

/* The columns of one chunk, unpacked. All zeros is empty. */
struct chunk_data {
	struct bytes columns[COLUMNS];
	struct text storage;
};

void chunk_data_deinit(struct chunk_data *data);

/* What one thread needs to load chunks. All zeros is ready for use. */
struct chunk_loader {
	ZSTD_DCtx *decompressor;
	struct text record;
};

void chunk_loader_deinit(struct chunk_loader *loader);

/* False if the chunk is damaged. Otherwise there is a code and a delta for each of its events. */
bool chunk_load(struct chunk_loader *loader, const struct trace *trace,
		const struct trace_chunk *chunk, struct chunk_data *data);
