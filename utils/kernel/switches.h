/* Context switches, execs and new thread names, from perf records. They need no privilege. */
#pragma once

#include "utils/base/error.h"
#include "utils/kernel/lanes.h"

struct switch_source;

/* It covers the programs that this thread starts from now on, and all their descendants. */
MUST_CHECK struct error *switch_source_create(bool with_switches, struct switch_source **source);
void switch_source_destroy(struct switch_source *source);

/* Moves what has come into the lanes, which are NULL without switches. Returns how many records. */
size_t switch_source_read(struct switch_source *source, struct lanes *lanes);
/* How many execs have been read. */
uint64_t switch_source_execs(const struct switch_source *source);
/* The records that the kernel has had no room for. */
uint64_t switch_source_losses(const struct switch_source *source);
