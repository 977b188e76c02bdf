/* Saves, among the packets, how libmcount changes the code. No source has to watch it. */
#pragma once

#include "utils/record/patch_witness.h"

struct patch_log;

/* It borrows the path of the packets. `in_ticks` says that their clock is the CPU's. */
struct patch_log *patch_log_create(const char *packets, bool in_ticks);
/* Returns errno if a record did not reach the file, or else 0. */
int patch_log_destroy(struct patch_log *log);

struct patch_witness patch_log_witness(struct patch_log *log);
