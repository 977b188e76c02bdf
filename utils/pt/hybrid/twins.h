/* Tells which of libmcount's functions is the same as one that the packets show. */
#pragma once

#include "utils/base/map.h"
#include "utils/trace/trace.h"

/* Each is the first of libmcount's functions with that code or that name, or NO_ID. */
struct twin {
	uint32_t hooked;
	uint32_t imported; /* a library call: a guess, as the name may be an alias or an ifunc */
};

/* The ids of libmcount's functions come first. */
struct twins {
	VECTOR(struct twin) by_function;
	struct string_map by_key;
	string_vector keys;
};

void twins_init(struct twins *twins, const struct trace *hooked);
void twins_deinit(struct twins *twins);

void twins_add(struct twins *twins, uint32_t id, const struct trace_function *function,
	       const char *module_name);
