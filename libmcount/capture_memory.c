#include "libmcount/capture_memory.h"

#include "libmcount/capture_program.h"
#include "libmcount/payload.h"
#include "libmcount/peek.h"
#include "utils/base/macros.h"

#define SMALLEST_PAGE 4096

static bool share_a_page(uintptr_t a, uintptr_t b)
{
	return (a ^ b) < SMALLEST_PAGE;
}

/* The pages of the return address and of the hook's own frame are surely there. */
static bool is_on_live_stack(const struct capture *capture, uintptr_t address)
{
	return share_a_page(address, capture->slot) || share_a_page(address, (uintptr_t)capture);
}

size_t capture_view(struct capture *capture, uintptr_t address, size_t wanted,
		    const uint8_t **bytes)
{
	if (address < SMALLEST_PAGE)
		return 0;
	if (is_on_live_stack(capture, address)) {
		*bytes = (const uint8_t *)address;
		return MIN(wanted, SMALLEST_PAGE - address % SMALLEST_PAGE);
	}
	if (address - capture->window_start >= capture->window_size) {
		capture->window_start = address;
		capture->window_size =
			peek(capture->window, address, MIN(wanted, CAPTURE_WINDOW_SIZE));
	}
	size_t skipped = address - capture->window_start;
	*bytes = capture->window + skipped;
	return MIN(wanted, capture->window_size - skipped);
}

uint64_t capture_fetch(struct capture *capture, uintptr_t address, size_t size)
{
	uint64_t word = 0;

	size = MIN(size, sizeof(word));
	for (size_t done = 0; done < size;) {
		const uint8_t *bytes;
		size_t count = capture_view(capture, address + done, size - done, &bytes);

		if (!count)
			return 0;
		for (size_t i = 0; i < count; i++)
			word |= (uint64_t)bytes[i] << (8 * done++);
	}
	return word;
}

static void put_memory_note(struct payload *payload, uintptr_t address, const uint8_t *bytes,
			    size_t size)
{
	struct __attribute__((packed)) {
		struct note_header header;
		uint64_t address;
	} start = {{NOTE_MEMORY, sizeof(uint64_t) + size}, address};

	payload_put(payload, &start, sizeof(start));
	payload_put(payload, bytes, size);
}

void capture_memory(struct capture *capture, uintptr_t address, size_t size, bool stop_at_zero)
{
	while (size) {
		const uint8_t *bytes;
		size_t count = capture_view(capture, address, size, &bytes);

		if (!count)
			return;
		for (size_t i = 0; stop_at_zero && i < count; i++) {
			if (!bytes[i])
				size = count = i + 1;
		}
		put_memory_note(capture->payload, address, bytes, count);
		address += count;
		size -= count;
	}
}
