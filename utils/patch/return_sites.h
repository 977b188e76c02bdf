/* What is known of each address in a file's code as a return address. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "utils/base/memory.h"

enum return_trait {
	RETURN_AFTER_CALL,
	RETURN_HOOKED, /* a return to it is recorded when that matters, or cannot happen */
	RETURN_TRAITS,
};

/* All zeros knows none. */
struct return_sites {
	uint64_t start;
	uint64_t size;
	uint8_t *bits;
};

/* For the addresses from `start` to `start + size`, both included. */
static inline void return_sites_init(struct return_sites *sites, uint64_t start, uint64_t size)
{
	*sites = (struct return_sites){start, size + 1, xcalloc(size * RETURN_TRAITS / 8 + 2, 1)};
}

static inline void return_sites_deinit(struct return_sites *sites)
{
	free(sites->bits);
	*sites = (struct return_sites){0};
}

static inline void return_sites_add(struct return_sites *sites, uint64_t address,
				    enum return_trait trait)
{
	uint64_t bit = (address - sites->start) * RETURN_TRAITS + trait;

	sites->bits[bit / 8] |= 1 << bit % 8;
}

static inline bool return_sites_have(const struct return_sites *sites, uint64_t address,
				     enum return_trait trait)
{
	uint64_t bit = (address - sites->start) * RETURN_TRAITS + trait;

	return address - sites->start < sites->size && sites->bits[bit / 8] >> bit % 8 & 1;
}
