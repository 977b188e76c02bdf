/* One payload, seen as what it is: a little of the program's state at one moment. */
#pragma once

#include "utils/base/bytes.h"
#include "utils/values/layout.h"

struct snapshot {
	struct bytes fixed;
	struct bytes notes;
};

/* The bytes of one value, of which there may be fewer than its type has. */
struct image {
	const uint8_t *bytes;
	size_t size;
	uint64_t missing; /* as in struct layout_value */
};

static inline struct snapshot snapshot_of(const struct layout *layout, const uint8_t *payload,
					  size_t size)
{
	size_t fixed_size = MIN(layout->fixed_size, size);

	return (struct snapshot){bytes_of(payload, fixed_size),
				 bytes_of(size ? payload + fixed_size : NULL, size - fixed_size)};
}

struct image snapshot_value(const struct snapshot *snapshot, const struct layout_value *value);

/* Takes the next note with this tag from `notes`. The last may have been cut short. */
bool snapshot_next_note(struct bytes *notes, uint8_t tag, struct bytes *body);
/* Copies up to the first byte that was not captured, and returns how many were copied. */
size_t snapshot_read(const struct snapshot *snapshot, uint64_t address, void *to, size_t size);
bool snapshot_symbol(const struct snapshot *snapshot, uint64_t address, uint32_t *id);

struct image image_from(struct image image, uint64_t offset);
bool image_is_missing(struct image image, uint64_t size);
/* The number in its first `size` bytes, which are at most 8. False if they are not all there. */
bool image_number(struct image image, uint64_t size, uint64_t *number);
