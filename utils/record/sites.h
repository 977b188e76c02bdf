/* The sites and the callers that records name, resolved to functions. */
#pragma once

#include "utils/record/arena.h"
#include "utils/record/functions.h"

/*
 * A body is the machine code of one function, whatever was inlined into it. Return addresses name
 * callers by their bodies. Both values below are equal to no body.
 */
#define UNKNOWN_BODY 0
#define NO_BODY UINT32_MAX

#define KNOWN_CALLERS 65536

/* These join enum site_flag. */
enum call_flag {
	/* Of a site. */
	CALL_RESOLVED = 1 << 8,
	CALL_INLINED = 1 << 9, /* its hooks are in another function's body */
	CALL_RETURNS_TWICE = 1 << 10,
	CALL_HIDDEN = 1 << 11,
	CALL_MAY_START_UP = 1 << 12,  /* the profiling start-up code calls it too */
	CALL_MAY_SWITCH = 1 << 13,    /* a trigger on it may switch tracing */
	CALL_NAMES_SYMBOLS = 1 << 14, /* its payloads may */
	CALL_SWITCHES_STACK = 1 << 19,
	/* Of one call. */
	CALL_TAIL = 1 << 15,   /* entered by a jump: it shares the slot of an open call */
	CALL_ROOT = 1 << 16,   /* no call led here: the first function on a new stack */
	CALL_SIGNAL = 1 << 17, /* a signal handler */
	CALL_JUMPED = 1 << 18, /* it has jumped to another function, and runs no exit hook */
};

/* What keeps a record from the fast loop's first test. */
#define UNUSUAL_ENTRY (CALL_INLINED | CALL_HIDDEN | CALL_MAY_START_UP)
#define UNUSUAL_EXIT (CALL_TAIL | CALL_ROOT | SITE_PAIRED)

struct resolved_site {
	uint32_t function;
	uint32_t body;
	uint32_t plain_exit; /* the site of exits that need no more than a pop, or 0 */
	uint32_t flags;      /* 0 until it is resolved */
};

struct resolved_caller {
	uint64_t caller; /* as in a WORD_CALLER */
	uint32_t body;
	uint32_t flags; /* CALL_ROOT or CALL_SIGNAL */
};

struct sites {
	const struct arena *arena;
	struct functions *functions;
	struct resolved_site *all;       /* by id */
	struct resolved_caller *callers; /* the latest, by their low bits */
	uint32_t body_count;
	struct map unhooked_bodies;  /* those whose calls are not all recorded */
	struct map culled_functions; /* to whether they have open calls */
	uint32_t highest_id;
	bool saw_paired_hooks;
};

void sites_init(struct sites *sites, const struct arena *arena, struct functions *functions);
void sites_deinit(struct sites *sites);

/* NULL if there is no such site. */
struct resolved_site *sites_resolve(struct sites *sites, uint32_t id);
struct resolved_caller sites_resolve_caller(struct sites *sites, uint64_t caller);

/* Turns a function's entry hooks off for good. Its exit hooks stay while it has open calls. */
void sites_cull(struct sites *sites, uint32_t function, bool has_open_calls);

/* True for setjmp and its like, which return again where a jump lands. */
bool import_returns_twice(const char *name);
