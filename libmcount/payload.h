/* The values of one call, on their way into the ring. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct payload;
struct hook_registers;
struct writer;

/* Bytes past the first 65,535 of a payload are dropped. */
void payload_put(struct payload *payload, const void *bytes, size_t size);

/* What to capture: see capture.h. An empty program makes no payload. */
struct capture_job {
	const uint8_t *program;
	size_t size;
	const struct hook_registers *registers;
};

/* Writes the payload and then the call's own word, again if a signal handler came between. */
void write_call(struct writer *writer, uint64_t word, uintptr_t slot,
		const struct capture_job *job);
