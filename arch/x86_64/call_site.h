/* Direct calls, and what a caller does with their results. */
#pragma once

#include "arch/x86_64/register_use.h"

struct call_site {
	uint64_t address;
	uint64_t target;
};

/*
 * The next bytes from `offset` on that look like a call of a fixed address, or a jump to one. They
 * may as well be the middle of other instructions. Moves `offset` on.
 */
bool next_call_site(const struct code *code, size_t *offset, struct call_site *site);

/* What the caller does with the result. False if none of its instructions starts at `site`. */
bool call_site_result_use(const struct code *caller, uint64_t site, struct register_use *use);
