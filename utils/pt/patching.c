#include "utils/pt/patching.h"

#include <string.h>

static const struct patch_piece *marks_of(const struct patch_layout *layout)
{
	return layout->pieces + layout->edit_count;
}

static const uint32_t *distances_of(const struct patch_layout *layout)
{
	return (const uint32_t *)(marks_of(layout) + layout->mark_count);
}

const struct patch_layout *patch_layout_check(const struct text *bytes)
{
	const struct patch_layout *layout = (const void *)bytes->data;

	if (bytes->length < sizeof(*layout))
		return NULL;

	uint64_t pieces = (uint64_t)layout->edit_count + layout->mark_count;

	if (bytes->length < sizeof(*layout) + pieces * sizeof(struct patch_piece) +
				    layout->distance_count * sizeof(uint32_t) + layout->code_size)
		return NULL;
	for (const struct patch_piece *piece = layout->pieces; pieces--; piece++) {
		bool has_distance = piece < marks_of(layout) && piece->link;

		if (piece->role >= PATCH_ROLES || piece->size > PATCH_PIECE_BYTES ||
		    (has_distance && piece->size < sizeof(uint32_t)))
			return NULL;
	}
	return layout;
}

/* The first that starts at or after an address. They end where the marks start. */
static const struct patch_piece *edit_from(const struct patching *patching, uint64_t address)
{
	const struct patch_layout *layout = patching->layout;

	return layout->pieces + FIRST_WHERE(i, 0, layout->edit_count,
					    patching->bias + layout->pieces[i].place >= address);
}

static bool is_edit_among(const struct patching *patching, const struct patch_piece *edit,
			  uint64_t address, size_t size)
{
	return edit < marks_of(patching->layout) && patching->bias + edit->place - address < size;
}

bool patching_may_edit(const struct patching *patching, uint64_t address, size_t size)
{
	return is_edit_among(patching, edit_from(patching, address), address, size);
}

static struct patch_piece made_edit(const struct patching *patching, struct patch_piece edit)
{
	uint32_t distance = patching->stubs + edit.link - (patching->bias + edit.place + edit.size);

	if (edit.link)
		memcpy(edit.bytes + edit.size - sizeof(distance), &distance, sizeof(distance));
	return edit;
}

void patching_edit(const struct patching *patching, uint64_t address, uint8_t *bytes, size_t size)
{
	for (const struct patch_piece *edit = edit_from(patching, address);
	     is_edit_among(patching, edit, address, size); edit++) {
		struct patch_piece made = made_edit(patching, *edit);
		size_t offset = patching->bias + edit->place - address;

		memcpy(bytes + offset, made.bytes, MIN(made.size, size - offset));
	}
}

const struct patch_piece *patching_first_edit(const struct patching *patching, uint64_t address,
					      const uint8_t *bytes, size_t size)
{
	for (const struct patch_piece *edit = edit_from(patching, address);
	     is_edit_among(patching, edit, address, size); edit++) {
		struct patch_piece made = made_edit(patching, *edit);
		size_t offset = patching->bias + edit->place - address;

		if (!memcmp(bytes + offset, made.bytes, MIN(made.size, size - offset)))
			return edit;
	}
	return NULL;
}

size_t patching_read_stub(const struct patching *patching, uint64_t address, uint8_t *bytes,
			  size_t size)
{
	const struct patch_layout *layout = patching->layout;
	const uint32_t *distances = distances_of(layout);
	size_t start = address - patching->stubs;

	size = MIN(size, layout->code_size - start);
	memcpy(bytes, (const uint8_t *)(distances + layout->distance_count) + start, size);
	for (size_t i = FIRST_WHERE(j, 0, layout->distance_count, distances[j] >= start);
	     i < layout->distance_count && distances[i] >= start &&
	     distances[i] + sizeof(uint32_t) <= start + size;
	     i++) {
		uint8_t *place = bytes + (distances[i] - start);
		uint32_t distance;

		memcpy(&distance, place, sizeof(distance));
		distance += patching->bias - patching->stubs;
		memcpy(place, &distance, sizeof(distance));
	}
	return size;
}

const struct patch_piece *patching_mark(const struct patching *patching, uint64_t address)
{
	const struct patch_piece *marks = marks_of(patching->layout);
	uint64_t offset = address - patching->stubs;
	size_t count = patching->layout->mark_count;
	size_t index = FIRST_WHERE(i, 0, count, marks[i].place >= offset);

	return index < count && marks[index].place == offset ? &marks[index] : NULL;
}
