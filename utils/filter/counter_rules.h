/* What the rules say about counters. */
#pragma once

#include "utils/filter/rules.h"

/* Its COUNTER_BIT, or 0. */
unsigned int counter_named(const char *name, size_t length);
/* Adds `NAME` or `NAME|NAME` to the mask. */
MUST_CHECK struct error *parse_counters(const char *names, unsigned int *counters);

/* A mask of COUNTER_BIT: what `read=` asks for this function, or for any if it is NULL. */
unsigned int filter_rules_counters(const struct filter_rules *rules,
				   const struct function_names *function);
