/*
 * Integers and pointers in registers are the most common values. The hooks' fast paths write them
 * by themselves, from a description that is made here.
 */
#pragma once

#include "libmcount/edges.h"

bool is_quick_program(const uint8_t *program, size_t size);
/* Until this is done, the edge's calls take the slow path. */
void prepare_quick_values(const struct edge *edge);
