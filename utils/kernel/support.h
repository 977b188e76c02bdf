/* What this machine lets this user record. Each error says why not, and what to do. */
#pragma once

#include "utils/base/error.h"

enum kernel_ability {
	ABILITY_PERF_EVENTS,    /* scheduling, and counters for the user's own programs */
	ABILITY_SYSTEM_CALLS,   /* -k and -E */
	ABILITY_FUNCTION_GRAPH, /* -K 2 and deeper */
};

/* NULL if it is there. It changes nothing on the machine. */
MUST_CHECK struct error *kernel_check(enum kernel_ability ability);
