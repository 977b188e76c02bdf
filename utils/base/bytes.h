/*
 * The one way to read bytes that came from a file: a cursor that checks every bound.
 *
 * A read past the end sets `failed` and yields zeros from then on, so a parser reads a whole item
 * and checks once. Numbers are unsigned LEB128; blobs and strings have their length in front.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "utils/base/text.h"

#define VARINT_MAX_SIZE 10

struct bytes {
	const uint8_t *next;
	size_t left;
	bool failed;
};

static inline struct bytes bytes_of(const void *data, size_t size)
{
	return (struct bytes){.next = data, .left = size};
}

/* The next `size` bytes, or NULL. */
static inline const uint8_t *bytes_take(struct bytes *bytes, size_t size)
{
	const uint8_t *start = bytes->next;

	if (UNLIKELY(size > bytes->left)) {
		bytes->left = 0;
		bytes->failed = true;
		return NULL;
	}
	if (size)
		bytes->next += size;
	bytes->left -= size;
	return start;
}

static inline uint8_t bytes_u8(struct bytes *bytes)
{
	const uint8_t *byte = bytes_take(bytes, 1);

	return byte ? *byte : 0;
}

static inline uint64_t bytes_varint(struct bytes *bytes)
{
	uint64_t value = 0;

	for (unsigned int shift = 0; shift < 64; shift += 7) {
		uint8_t byte = bytes_u8(bytes);

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return bytes->failed ? 0 : value;
	}
	bytes_take(bytes, SIZE_MAX);
	return 0;
}

/* A little-endian number of up to 8 bytes. */
uint64_t bytes_fixed(struct bytes *bytes, size_t size);
struct bytes bytes_blob(struct bytes *bytes);
/* Never NULL; the caller frees it. */
char *bytes_string(struct bytes *bytes);

static inline void put_varint(struct text *out, uint64_t value)
{
	char *next = text_reserve(out, VARINT_MAX_SIZE);

	for (; value >= 0x80; value >>= 7)
		*next++ = (char)(value | 0x80);
	*next++ = (char)value;
	out->length = next - out->data;
}

void put_fixed(struct text *out, uint64_t value, size_t size);
void put_blob(struct text *out, const void *data, size_t size);
/* NULL is written as an empty string. */
void put_string(struct text *out, const char *string);
