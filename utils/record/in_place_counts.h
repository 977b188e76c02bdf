/* For --count: collects what the runtime has counted in place (libmcount/counting.h). */
#pragma once

#include "utils/record/call_kinds.h"
#include "utils/record/edge_counts.h"

/* By definition, what has been collected so far. All zeros is nothing. */
typedef VECTOR(uint64_t) collected_counts;

void collect_counts(struct call_kinds *kinds, collected_counts *collected,
		    struct edge_counts *counts);
