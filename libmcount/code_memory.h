/* Makes room near a file's code, and makes that code writable for a moment. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "libmcount/system.h"

struct span {
	uintptr_t start;
	uintptr_t end;
};

static inline bool span_holds(struct span span, uintptr_t address)
{
	return address >= span.start && address < span.end;
}

/* Zeroed, writable memory that a 32-bit distance reaches from all of the file, or NULL. */
void *map_near(struct span file, size_t size);

/* Both leave it executable, and are false if the system forbids them. */
bool open_code(struct span code);
bool close_code(struct span code);
