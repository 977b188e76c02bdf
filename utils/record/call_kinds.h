/* The runtime's definitions, as the recorder understands them. */
#pragma once

#include "utils/record/arena.h"
#include "utils/record/functions.h"

/*
 * A body is the machine code of one function, whatever was inlined into it. Return addresses name
 * callers by their bodies. Both values below are equal to no body.
 */
#define UNKNOWN_BODY 0
#define NO_BODY UINT32_MAX

/* These join enum definition_flag. */
enum kind_flag {
	KIND_RESOLVED = 1 << 16,
	KIND_INLINED = 1 << 17, /* its hooks are in another function's body */
	KIND_RETURNS_TWICE = 1 << 18,
	KIND_HIDDEN = 1 << 19,        /* made by the profiling start-up code, not by the program */
	KIND_MAY_SWITCH = 1 << 20,    /* a trigger on it may switch tracing */
	KIND_NAMES_SYMBOLS = 1 << 21, /* its payloads may */
};

/* What keeps a record from the fast loop's first test. */
#define UNUSUAL_ENTRY (CALL_TAIL | CALL_ROOT | CALL_SIGNAL | KIND_INLINED | KIND_HIDDEN)
#define UNUSUAL_EXIT (CALL_TAIL | CALL_ROOT | CALL_PAIRED | CALL_NO_EXIT)

struct call_kind {
	uint32_t function;
	uint32_t body;
	uint32_t plain_exit; /* the definition of exits that need no more than a pop, or 0 */
	uint32_t flags;
	uint32_t plain_caller; /* `caller`, if that alone says where an entry belongs */
	uint32_t caller;
	uint64_t return_location;
};

struct call_kinds {
	const struct arena *arena;
	struct functions *functions;
	struct call_kind *all; /* by definition id; zeros until they are resolved */
	struct map bodies;
	bool saw_paired_hooks;

	/* For fates.c. */
	struct map body_fates;
	struct map culled_functions; /* to whether they have open calls */
	uint32_t highest_id;
	uint32_t order_count;
};

void call_kinds_init(struct call_kinds *kinds, const struct arena *arena,
		     struct functions *functions);
void call_kinds_deinit(struct call_kinds *kinds);

/* NULL if the runtime never made this definition. */
struct call_kind *call_kinds_resolve(struct call_kinds *kinds, uint32_t id);
