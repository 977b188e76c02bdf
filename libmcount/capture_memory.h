/* The state of one capture, and its reading of the program's memory. */
#pragma once

#include <stdbool.h>

#include "libmcount/capture.h"

/* Holds a string of the default limit, so that it costs one system call. */
#define CAPTURE_WINDOW_SIZE 264

struct capture {
	const struct hook_registers *registers;
	uintptr_t slot;
	uintptr_t hook_address;
	struct payload *payload;
	/* The memory read last. The next read often falls inside it. */
	uintptr_t window_start;
	size_t window_size;
	uint8_t window[CAPTURE_WINDOW_SIZE];
};

/*
 * Points `bytes` at a run of the memory at `address`, valid until the next read, and returns its
 * length: from 1 to `wanted`, or 0 if the first byte cannot be read.
 */
size_t capture_view(struct capture *capture, uintptr_t address, size_t wanted,
		    const uint8_t **bytes);
/* A number of up to 8 bytes, or 0 if it cannot be read. */
uint64_t capture_fetch(struct capture *capture, uintptr_t address, size_t size);
/* Adds notes that hold as much of the memory as can be read. */
void capture_memory(struct capture *capture, uintptr_t address, size_t size, bool stop_at_zero);
