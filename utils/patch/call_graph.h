/* The direct calls and jumps between a file's functions, which go by the numbers of their symbols.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "utils/base/vector.h"

struct direct_call {
	uint32_t target;
	uint32_t source;
	uint8_t way; /* enum way_in */
};

typedef VECTOR(struct direct_call) direct_call_vector;

void direct_calls_sort(direct_call_vector *calls);
/* True if a short chain of these sorted calls leads from one function to the other. */
bool direct_calls_lead_to(const direct_call_vector *calls, uint32_t from, uint32_t to);
