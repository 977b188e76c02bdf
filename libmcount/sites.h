/* The sites that only a running program shows. All traced processes add them without a lock. */
#pragma once

#include "libmcount/shared.h"

/* The id of one for the same place, whatever its plan, or 0. */
uint32_t site_find(const struct site *wanted);
/* 0 if the table is full. */
uint32_t site_add(const struct site *wanted);
