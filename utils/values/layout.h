/* The inside of a signature, and its form in a trace (doc/format-values.md). */
#pragma once

#include "utils/base/text.h"
#include "utils/values/types.h"

#define ALL_MISSING UINT64_MAX

struct layout_value {
	char *name;
	uint32_t type;
	uint32_t number;  /* the N by which `argN` names it, or 0 */
	uint64_t offset;  /* in the payload */
	uint64_t missing; /* bit N: byte N was not captured. The top bit stands for all the rest. */
	uint64_t needs;   /* unless 0, it is shown only if the value before has one of these bits */
};

/* The payloads of a function's entries, or of its exits. */
struct layout {
	uint64_t fixed_size;
	VECTOR(struct layout_value) values;
};

struct signature {
	uint32_t string_limit;
	type_table types;
	struct layout entry;
	struct layout exit;
};

void signature_deinit(struct signature *signature);
void signature_encode(const struct signature *signature, struct text *out);
/* On success every index is in range. Either way the signature needs signature_deinit. */
bool signature_decode(struct signature *signature, const uint8_t *data, size_t size);
