/* A file's code, with the ways by which each of its bytes can be reached. */
#pragma once

#include "arch/x86_64/patch/instruction.h"

enum way_in {
	WAY_CALL = 1 << 0,
	WAY_JUMP = 1 << 1,    /* from another function, as in a tail call */
	WAY_BRANCH = 1 << 2,  /* the same, but on a condition */
	WAY_INNER = 1 << 3,   /* a jump table */
	WAY_LANDING = 1 << 4, /* an exception */
	WAY_POINTER = 1 << 5,
	WAY_SYMBOL = 1 << 6, /* a function starts here */
};

struct code_map {
	struct instruction_reader *reader;
	struct code code;
	uint8_t *ways; /* one for each byte */
};

static inline bool code_map_holds(const struct code_map *map, uint64_t address)
{
	return address - map->code.address < map->code.size;
}

static inline uint8_t ways_to(const struct code_map *map, uint64_t address)
{
	return code_map_holds(map, address) ? map->ways[address - map->code.address] : 0;
}

static inline void add_way(struct code_map *map, uint64_t address, enum way_in way)
{
	if (code_map_holds(map, address))
		map->ways[address - map->code.address] |= way;
}

static inline bool code_map_read(const struct code_map *map, uint64_t address,
				 struct instruction *instruction)
{
	return instruction_read(map->reader, &map->code, address, instruction);
}
