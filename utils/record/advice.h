/* What the user should know of a recording that did not go as they may expect. */
#pragma once

#include "utils/record/call_kinds.h"

/* Appends sentences for the caller to free. */
void advise_on_rules(const struct filter_rules *rules, const struct call_kinds *kinds,
		     string_vector *sentences);
