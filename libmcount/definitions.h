/* The table of definitions, which all traced processes share without a lock. */
#pragma once

#include "libmcount/shared.h"

/* The id of an equal definition, added if it is new. 0 if the table is full. */
uint32_t definition_id(const struct definition *wanted);

/* What the recorder wants done for the function at this site, or NULL for the usual. */
const struct function_plan *plan_for_site(uint64_t site, enum request_kind kind);
