/* The lines of the packet listing. */
#include "utils/pt/views/lister.h"
#include "utils/pt/views/packet_text.h"

#define BYTES_SHOWN 8

struct packet_run {
	struct lister *lister;
	const struct step *step;
	const uint8_t *bytes;
};

static bool begin_packet(const struct packet_run *run, uint64_t offset, size_t size)
{
	struct text *out = &run->lister->output->text;
	AUTO_TEXT struct text digits = {0};

	if (!lister_begin_line(run->lister, run->step->thread, run->step->time))
		return false;
	lister_put_address(run->lister, run->step->value + offset, out);
	text_bytes(&digits, run->bytes + offset, size > BYTES_SHOWN ? BYTES_SHOWN - 1 : size);
	text_puts(&digits, size > BYTES_SHOWN ? " .." : "");
	lister_put_words(run->lister, LISTING_BYTES, text_string(&digits), out);
	text_puts(out, "  ");
	return true;
}

/* Lists the packet at an offset, and returns its size. Padding makes one line. */
static size_t list_packet(const struct packet_run *run, struct pt_packet_decoder *decoder,
			  uint64_t offset)
{
	struct text *out = &run->lister->output->text;
	size_t left = run->step->other - offset;
	struct pt_packet packet;

	if (pt_pkt_sync_set(decoder, offset) < 0 ||
	    pt_pkt_next(decoder, &packet, sizeof(packet)) <= 0) {
		if (begin_packet(run, offset, left))
			text_printf(out, "%zu bytes that are no packets\n", left);
		return left;
	}

	size_t size = packet.size;

	while (packet.type == ppt_pad && size < left && !run->bytes[offset + size])
		size++;
	if (begin_packet(run, offset, size)) {
		packet_describe(&packet, out);
		text_putc(out, '\n');
	}
	return size;
}

void list_packets(struct lister *lister, const struct step *step)
{
	if (step->kind != STEP_PACKETS)
		return;

	const struct recording *recording = &lister->decoder.recording;
	AUTO_FREE uint8_t *bytes = xreallocarray(NULL, step->other, 1);
	struct pt_config config = packet_config(recording, bytes, step->other);
	struct pt_packet_decoder *decoder = pt_pkt_alloc_decoder(&config);
	struct packet_run run = {lister, step, bytes};

	recording_read_packets(recording, lister->buffer, step->value, step->other, bytes);
	for (uint64_t offset = 0; offset < step->other;)
		offset += list_packet(&run, decoder, offset);
	pt_pkt_free_decoder(decoder);
}
