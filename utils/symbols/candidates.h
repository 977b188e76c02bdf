/* Symbols as the file's tables list them, before aliases are folded. */
#pragma once

#include "utils/symbols/elf_module.h"

/* Among the names of one address, the lowest wins. */
enum rank {
	RANK_GLOBAL,
	RANK_WEAK,
	RANK_LOCAL,
	RANK_INDIRECT, /* the address is that of a resolver, and not of what the name promises */
	RANK_LABEL,
	RANK_UNNAMED,
};

struct candidate {
	uint64_t address;
	const char *name;
	uint32_t size;
	uint8_t rank;
	bool is_data;
	bool had_version;
};

struct candidates {
	VECTOR(struct candidate) list; /* in the order of the tables */
	VECTOR(size_t) file_starts;    /* where in `list` each source file's local symbols start */
};

/* Points the `.cold` parts among the finished symbols to their functions. */
void assign_cold_parts(const struct candidates *candidates, symbol_vector *symbols);
