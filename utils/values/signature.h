/* Gives meaning to the payloads of one function's events. Any bytes are safe as either. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "utils/trace/event.h"

struct signature;

/* NULL if the bytes are empty or damaged. */
struct signature *signature_create(const uint8_t *bytes, size_t size);
void signature_destroy(struct signature *signature);

struct integer_argument {
	int64_t value;
	bool is_unsigned; /* of 64 bits, so that `value` may have wrapped */
};

bool signature_has_argument(const struct signature *signature, unsigned int number);
/* Argument `number`, from 1, if the entry has it and it is an integer or a pointer. */
bool signature_integer_argument(const struct signature *signature, const struct event *entry,
				unsigned int number, struct integer_argument *integer);

/* Payloads name symbols by the runtime's ids, which the recorder changes into the trace's. */
typedef uint32_t symbol_map_fn(void *context, uint32_t runtime_id);

bool signature_has_symbols(const struct signature *signature);
void signature_map_symbols(const struct signature *signature, enum event_kind kind,
			   uint8_t *payload, size_t size, symbol_map_fn *map, void *context);
