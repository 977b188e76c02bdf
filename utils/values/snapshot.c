#include "utils/values/snapshot.h"

#include "libmcount/capture_program.h"

struct image snapshot_value(const struct snapshot *snapshot, const struct layout_value *value)
{
	struct image fixed = {.bytes = snapshot->fixed.next, .size = snapshot->fixed.left};
	struct image image = image_from(fixed, value->offset);

	image.missing = value->missing;
	return image;
}

bool snapshot_next_note(struct bytes *notes, uint8_t tag, struct bytes *body)
{
	while (notes->left >= sizeof(struct note_header)) {
		uint8_t found = bytes_u8(notes);
		size_t size = bytes_fixed(notes, sizeof(uint16_t));

		size = MIN(size, notes->left);
		*body = bytes_of(bytes_take(notes, size), size);
		if (found == tag)
			return true;
	}
	return false;
}

/* One read is noted in order, so a single pass finds all of it. */
size_t snapshot_read(const struct snapshot *snapshot, uint64_t address, void *to, size_t size)
{
	struct bytes notes = snapshot->notes;
	struct bytes body;
	size_t done = 0;

	while (done < size && snapshot_next_note(&notes, NOTE_MEMORY, &body)) {
		uint64_t skipped = address + done - bytes_fixed(&body, sizeof(address));

		if (skipped >= body.left)
			continue;
		size_t count = MIN(size - done, body.left - skipped);
		memcpy((uint8_t *)to + done, body.next + skipped, count);
		done += count;
	}
	return done;
}

bool snapshot_symbol(const struct snapshot *snapshot, uint64_t address, uint32_t *id)
{
	struct bytes notes = snapshot->notes;
	struct bytes body;

	while (snapshot_next_note(&notes, NOTE_SYMBOL, &body)) {
		if (bytes_fixed(&body, sizeof(address)) == address) {
			*id = bytes_fixed(&body, sizeof(*id));
			return !body.failed;
		}
	}
	return false;
}

struct image image_from(struct image image, uint64_t offset)
{
	image.missing = (int64_t)image.missing >> MIN(offset, 63);
	offset = MIN(offset, image.size);
	if (offset)
		image.bytes += offset;
	image.size -= offset;
	return image;
}

bool image_is_missing(struct image image, uint64_t size)
{
	return size < 64 ? image.missing & ((UINT64_C(1) << size) - 1) : image.missing;
}

bool image_number(struct image image, uint64_t size, uint64_t *number)
{
	struct bytes bytes = bytes_of(image.bytes, image.size);

	if (!size || size > sizeof(*number) || image_is_missing(image, size))
		return false;
	*number = bytes_fixed(&bytes, size);
	return !bytes.failed;
}
