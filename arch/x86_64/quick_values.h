/*
 * Integers and pointers in registers are the most common values. The hooks' fast paths write them
 * by themselves, from a description that is made here.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A byte for each value of a capture program, the first lowest. 0 if it needs more than that. */
uint64_t quick_values_of(const uint8_t *program, size_t size);
