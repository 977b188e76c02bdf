/*
 * How libmcount changed the code of a file, as a trace keeps it (doc/pt.md): enough to make the
 * bytes that ran, and to tell what each of those instructions means for the program.
 */
#pragma once

#include "utils/base/bytes.h"

enum patch_role {
	PATCH_GLUE,      /* nothing */
	PATCH_DOOR,      /* the program has come to the instruction that lay here */
	PATCH_COPY,      /* it runs one of its own instructions */
	PATCH_HOOK_CALL, /* the same, and the compiler made it to call a hook */
	PATCH_IMPORT,    /* libmcount records the call that is under way as a library call */
	/* These lead into libmcount. */
	PATCH_LAUNCH,
	PATCH_DOOR_LAUNCH,
	PATCH_POINTER_LAUNCH,
	PATCH_PAIRED_ENTRY,
	PATCH_PAIRED_EXIT,
	PATCH_ROLES,
};

#define PATCH_PIECE_BYTES 6

/* An edit of the file, or an instruction of the stubs that is no glue. */
struct patch_piece {
	uint32_t place; /* an address in the file, or an offset in the stubs */
	/* The other way round: where an edit's last four bytes lead, or what is copied. Or 0. */
	uint32_t link;
	uint8_t role;
	uint8_t size; /* of an edit */
	uint8_t bytes[PATCH_PIECE_BYTES];
};

/* It serves every process that has the file. The three lists are sorted. */
struct patch_layout {
	uint32_t edit_count;
	uint32_t mark_count;
	uint32_t distance_count;
	uint32_t code_size;
	/* The edits, the stubs' marks, the offsets of distances to the file, and the stubs. */
	struct patch_piece pieces[];
};

/* NULL unless the bytes, which must be aligned, are a whole one. */
const struct patch_layout *patch_layout_check(const struct text *bytes);

/* A layout in one process. */
struct patching {
	const struct patch_layout *layout;
	uint64_t bias;
	uint64_t stubs;
	uint64_t from; /* in time */
	uint64_t until;
};

static inline bool patching_has_stub(const struct patching *patching, uint64_t address)
{
	return address - patching->stubs < patching->layout->code_size;
}

/* True if an edit may be among these bytes. */
bool patching_may_edit(const struct patching *patching, uint64_t address, size_t size);
/* Makes the edits in a copy of the file's code. */
void patching_edit(const struct patching *patching, uint64_t address, uint8_t *bytes, size_t size);
/* The first edit that starts in a copy of the code, and is still as it was made. Or NULL. */
const struct patch_piece *patching_first_edit(const struct patching *patching, uint64_t address,
					      const uint8_t *bytes, size_t size);

/* These two take an address among the stubs. This returns how many bytes there are. */
size_t patching_read_stub(const struct patching *patching, uint64_t address, uint8_t *bytes,
			  size_t size);
/* NULL for glue. */
const struct patch_piece *patching_mark(const struct patching *patching, uint64_t address);
