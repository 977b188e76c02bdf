/* What the files of a trace have in common: a header, then checksummed records. */
#pragma once

#include <stdbool.h>

#include "utils/base/bytes.h"
#include "utils/trace/format.h"

const char *trace_file_name(enum trace_file file);
/* Opens a regular file for reading, or returns -1 with errno set. */
int trace_file_open(int directory_fd, enum trace_file file);

/* Reads until `size` bytes, the end of the file or an error. Returns how many it got. */
size_t read_at(int fd, void *buffer, size_t size, uint64_t offset);
/* Writes every byte, or returns false with errno set. */
bool write_at(int fd, const void *bytes, size_t size, uint64_t offset);

struct file_header {
	bool has_magic;
	bool is_intact;
	uint32_t major; /* if it is intact */
};

void put_file_header(struct text *out, enum trace_file file);
struct file_header file_header_read(int fd, enum trace_file file);

/* The body is what is appended between the two. The first returns `start` for the second. */
size_t record_begin(struct text *out, enum record_kind kind);
void record_end(struct text *out, size_t start);

struct record {
	uint8_t kind;
	struct bytes body;
};

/* False unless `data` starts with an intact record. */
bool record_parse(const void *data, size_t size, struct record *record);

/* Walks the intact records between `offset` and `end`. The caller may move `offset` on. */
struct record_scanner {
	int fd;
	uint64_t offset;
	uint64_t end;
	bool is_growing; /* a record that reaches past `end` is still being written */
	size_t read_size;
	struct text window;
	uint64_t window_offset;
	uint64_t wasted; /* bytes whose checksum failed */
};

void record_scanner_deinit(struct record_scanner *scanner);

/*
 * Finds the next intact record, whose body lasts until the next call, and moves past it. Sets
 * `skipped` to the damaged bytes that it passed first, also when it returns false at the end.
 */
bool record_scanner_next(struct record_scanner *scanner, struct record *record, uint64_t *skipped);

/* A number that must fit in 32 bits. */
static inline uint32_t bytes_varint32(struct bytes *bytes)
{
	uint64_t value = bytes_varint(bytes);

	if (LIKELY(value <= UINT32_MAX))
		return (uint32_t)value;
	bytes_take(bytes, SIZE_MAX);
	return 0;
}
