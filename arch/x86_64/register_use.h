/* Which registers some code expects to hold a value. That tells what was really passed to it. */
#pragma once

#include "arch/x86_64/convention.h"
#include "arch/x86_64/linkage.h"

struct register_use {
	register_set read;     /* surely used, on some path, before any call or change */
	register_set returned; /* untouched on some way out of the function */
};

/* Follows these registers from an address in a function on. */
struct register_use register_use_from(const struct code *function, uint64_t address,
				      register_set registers);
