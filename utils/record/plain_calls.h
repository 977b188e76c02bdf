/*
 * The recorder's fast loop. It takes the records that leave no doubt where they belong: a call or
 * a tail call from the innermost function, and its return. builder.c takes all others.
 */
#pragma once

#include "utils/record/task.h"

/* Reads on from the task's cursor, up to this position at most. */
void read_plain_calls(struct workshop *shop, struct task *task, uint64_t end);
