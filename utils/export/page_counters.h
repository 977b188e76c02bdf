/* The part of the page's JSON that comes from counters. */
#pragma once

#include "utils/analysis/counter_stats.h"

/* Appends members, each followed by a comma. `function_index` goes by name_id; `stats` may be NULL.
 */
void page_counters_print(const struct counter_stats *stats, const uint32_t *function_index,
			 struct text *out);
