/* Integers and pointers in registers are the most common values, and have a short way to the ring.
 */
#pragma once

#include "libmcount/edges.h"

/* True if the program needs no more than the registers that the hooks' fast paths save. */
bool is_quick_program(const uint8_t *program, size_t size);

/* Lets put_values write the edge's values by itself, if they are only numbers. */
void prepare_quick_values(const struct edge *edge);

/*
 * Called by put_values for the rest: wide numbers, and pointers that may have a name. Writes the
 * payload of the edge's entry or exit, and returns the position at which the call's word must
 * follow, or 0 to leave it all to the slow path.
 */
uint64_t write_quick_payload(const uint64_t *saved_registers, const struct edge *edge,
			     bool is_exit);
