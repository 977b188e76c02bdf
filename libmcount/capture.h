/* Copies a call's arguments or return value, as the recorder's program for the function says. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "arch/x86_64/registers.h"

struct payload;

/*
 * `slot` is the address of the call's return address. A capture that a signal handler interrupts is
 * run again, so it must have no other effect than its payload.
 */
void capture_values(const uint8_t *program, size_t size, const struct hook_registers *registers,
		    uintptr_t slot, struct payload *payload);
