/* Copies a call's arguments or return value, as the recorder's program for the function says. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "arch/x86_64/registers.h"

struct payload;

/* What goes with an entry or an exit. An empty program makes no payload. */
struct capture_job {
	const uint8_t *program;
	size_t size;
	const struct hook_registers *registers;
	const struct function_plan *plan; /* for its counters; may be NULL */
	uintptr_t hook_address;           /* where the entry hook stands in the function */
	uint64_t caller;                  /* for an entry */
	bool is_chained;                  /* see NOTE_CHAIN */
};

/*
 * `slot` is the address of the call's return address. A capture that a signal handler interrupts is
 * run again, so it must have no other effect than its payload.
 */
void capture_values(const struct capture_job *job, uintptr_t slot, struct payload *payload);
