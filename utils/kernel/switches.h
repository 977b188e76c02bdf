/* Context switches and new thread names, from perf records. They need no privilege. */
#pragma once

#include "utils/base/error.h"
#include "utils/kernel/lanes.h"

struct switch_source;

/* It covers the programs that this thread starts from now on, and all their descendants. */
MUST_CHECK struct error *switch_source_create(struct switch_source **source);
void switch_source_destroy(struct switch_source *source);

/* Moves what has come into the lanes, and returns the number of records. */
size_t switch_source_read(struct switch_source *source, struct lanes *lanes);
/* The records that the kernel has had no room for. */
uint64_t switch_source_losses(const struct switch_source *source);
