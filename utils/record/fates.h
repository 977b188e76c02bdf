/* Tells the traced processes which hooks to turn off: see libmcount/unhooking.h. */
#pragma once

#include "utils/record/call_kinds.h"

/* For a kind that has just been resolved. */
void fates_decide(struct call_kinds *kinds, uint32_t id);
/* Turns a function's hook off for good. Its paired exit hooks stay while it has open calls. */
void fates_cull(struct call_kinds *kinds, uint32_t function, bool has_open_calls);
