/* Decides whether one function can be patched, and how. When in doubt, it is left alone. */
#pragma once

#include "arch/x86_64/patch/opening.h"
#include "utils/patch/census.h"

enum method {
	METHOD_NONE,
	METHOD_JUMP,        /* its first instructions make way for one */
	METHOD_REDIRECTION, /* it stays as it is, and the calls of it are led elsewhere */
};

/* Why a function gets no jump. */
enum reason {
	REASON_NONE,
	REASON_NOT_CHOSEN,
	REASON_COLD_PART,
	REASON_HOOKED,
	REASON_START_UP,
	REASON_NOT_CALLED,
	REASON_UNREADABLE,
	REASON_TOO_SHORT,
	REASON_ENTERED,
	REASON_IMMOVABLE,
};

struct verdict {
	uint8_t method;
	uint8_t reason;
	bool is_entry_only; /* it uses its return address, which must stay as it is */
	bool misses_calls;  /* some may not be redirected */
};

struct verdict judge_function(struct census *census, const struct symbol *function);

/* For those from REASON_START_UP on: `it is shorter than a jump`. */
const char *reason_text(enum reason reason);
