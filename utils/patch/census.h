/* Goes through all of a file's code and data once, to learn how each function can be entered. */
#pragma once

#include "arch/x86_64/patch/code_map.h"
#include "utils/symbols/elf_module.h"

enum trait {
	TRAIT_UNREADABLE = 1 << 0, /* some of its instructions are not known */
	TRAIT_HOOKED = 1 << 1,     /* the compiler has put a hook in it */
	TRAIT_JUMPS_INDIRECTLY = 1 << 2,
	TRAIT_TAKES_LABEL = 1 << 3,      /* it loads the address of one of its own instructions */
	TRAIT_JUMPS_INTO_OTHER = 1 << 4, /* as a cold part does */
	TRAIT_STARTS_AS_CALLED = 1 << 5, /* by its unwind entry */
	TRAIT_STARTS_OTHERWISE = 1 << 6,
};

/* A direct call of a function, or a jump to it from another. */
struct transfer {
	uint64_t target;
	uint64_t address;
};

struct census {
	struct code_map map;
	const symbol_vector *symbols;
	uint8_t *traits; /* one for each symbol */
	VECTOR(struct transfer) transfers;
};

/* False if the file has no code that can be read. It needs census_deinit either way. */
bool census_init(struct census *census, struct elf_module *module);
void census_deinit(struct census *census);
