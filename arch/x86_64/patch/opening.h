/* The first instructions of a function, which must make way for a jump. */
#pragma once

#include "arch/x86_64/opcodes.h"
#include "arch/x86_64/patch/code_map.h"

enum obstacle {
	OBSTACLE_NONE,
	OBSTACLE_TOO_SHORT,
	OBSTACLE_ENTERED, /* a branch, a jump table or an exception leads into those bytes */
	OBSTACLE_IMMOVABLE,
};

struct opening {
	uint64_t address; /* past an endbr64, which stays */
	uint64_t end;     /* of the last instruction, or of the padding that the jump needs */
	struct instruction instructions[JUMP_SIZE];
	size_t count;
};

enum obstacle opening_read(const struct code_map *map, uint64_t start, uint64_t end,
			   struct opening *opening);

/* True if it is room that the compiler left for a patch. */
bool opening_is_empty(const struct opening *opening);
/* True if it only sets up a frame, so that no jump from the function's body can lead into it. */
bool opening_is_prologue(const struct opening *opening);
