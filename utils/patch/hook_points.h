/* Decides which hook goes at which instruction of a function. */
#pragma once

#include "utils/patch/patches.h"

/* What that has shown of the function. */
struct hook_outcome {
	bool misses_exits;
	bool ends_unseen;
	bool jumps_away;
};

struct hook_outcome mark_hook_points(struct patches *patches, uint32_t function,
				     struct disassembly *listing);

/* For a call whose return cannot be hooked. False if there is no other way to see its end. */
bool wrap_call(struct patches *patches, struct node *call);

/* A stub that records a call of the import, wherever that comes from, or 0 if none is recorded. */
uint32_t add_open_import_stub(struct patches *patches, uint32_t import);
