/* The table of sites. All traced processes add those that only they can see, without a lock. */
#pragma once

#include "libmcount/shared.h"

/* The id of one for the same place, whatever its plan, or 0. */
uint32_t site_find(const struct site *wanted);
/* 0 if the table is full. */
uint32_t site_add(const struct site *wanted);

/* NULL if its hooks have nothing more to do than to record. */
const struct function_plan *plan_of_site(uint32_t id);
