/* What the three listings share. */
#pragma once

#include "utils/analysis/fields.h"
#include "utils/pt/views/disassembler.h"
#include "utils/pt/views/listing.h"

enum listing_field {
	LISTING_TIME,
	LISTING_ELAPSED,
	LISTING_TID,
	LISTING_CPU,
	LISTING_MODULE,
	LISTING_ADDRESS, /* of a packet, its place in its buffer */
	LISTING_SYMBOL,
	LISTING_BYTES,
	LISTING_FIELDS,
};

#define LISTING_SYMBOL_WIDTH 32
#define LISTING_BYTES_WIDTH 23

struct lister {
	const struct pt_request *request;
	struct pt_decoder decoder;
	struct output *output;
	struct field fields[LISTING_FIELDS];
	uint32_t chosen;
	uint64_t skip;
	const struct packet_buffer *buffer;
	struct disassembler *disassembler;
	VECTOR(char *) texts; /* by block number: what its lines say after the leading columns */
};

static inline bool lister_shows(const struct lister *lister, enum listing_field field)
{
	return lister->chosen & FIELD_BIT(field);
}

/* Writes the columns up to the CPU. False, with nothing written, for a line that is skipped. */
bool lister_begin_line(struct lister *lister, uint32_t thread, uint64_t time);
/* Each writes a column if it is chosen. */
void lister_put_address(const struct lister *lister, uint64_t address, struct text *out);
void lister_put_words(const struct lister *lister, enum listing_field field, const char *words,
		      struct text *out);

void list_instructions(struct lister *lister, const struct step *step);
void list_branches(struct lister *lister, const struct step *step);
void list_packets(struct lister *lister, const struct step *step);
