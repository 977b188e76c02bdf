/* Makes room near a file's code, and makes that code writable for a moment. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "libmcount/system.h"

#define MAX_OPEN_SPANS 32

struct span {
	uintptr_t start;
	uintptr_t end;
};

static inline bool span_holds(struct span span, uintptr_t address)
{
	return address >= span.start && address < span.end;
}

/* True if a 32-bit distance reaches from all of the file to all of the other. */
bool is_near(struct span file, struct span other);
/* Zeroed, writable memory that a 32-bit distance reaches from all of the file, or NULL. */
void *map_near(struct span file, size_t size);
/* False if the system forbids it. */
bool make_executable(void *memory, size_t size);

enum edit_count {
	FEW_EDITS,
	MANY_EDITS,
};

/* One thread at a time has an editor, and takes no signals meanwhile. */
struct code_editor {
	uint64_t old_signal_mask;
	enum edit_count edits;
	bool is_borrowed; /* from a caller in the same thread */
	size_t count;
	struct span open[MAX_OPEN_SPANS];
};

void code_editor_begin(struct code_editor *editor, enum edit_count edits);
/* The same, but false instead of waiting. */
bool code_editor_try(struct code_editor *editor, enum edit_count edits);
/* Until the caller's editor ends, what it calls may begin one too. It must have opened nothing. */
void code_editor_lend(void);
/* Makes what it has opened read-only again. */
void code_editor_flush(struct code_editor *editor);
void code_editor_end(struct code_editor *editor);

/*
 * Makes these bytes writable until the editor ends or opens others. They stay executable. For
 * MANY_EDITS, pages nearby within `code` are opened with them, to save system calls. False if the
 * system forbids it.
 */
bool code_editor_open(struct code_editor *editor, uintptr_t address, size_t size, struct span code);
