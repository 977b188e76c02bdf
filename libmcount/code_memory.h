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

/* Where that is forbidden, code can still be written as a debugger does it. Negative if not. */
long open_own_memory(void);
bool write_own_memory(long memory, uintptr_t address, const void *bytes, size_t size);
void close_own_memory(long memory);
/* All three, for a single write. */
bool write_unwritable(uintptr_t address, const void *bytes, size_t size);

/* Makes what map_near gave executable, in whichever way is allowed. */
bool seal_code(struct span code);
