/* What the user should know of a recording that did not go as they may expect. */
#pragma once

#include "utils/record/sites.h"

/* Appends sentences for the caller to free. */
void advise_on_rules(const struct filter_rules *rules, const struct sites *sites,
		     string_vector *sentences);
