/* The kernel's events for threads that have no later event of their own to bring them in. */
#pragma once

#include "utils/record/tasks.h"

/* Keeps what waits for a quiet thread from piling up. */
void add_kernel_events_so_far(struct tasks *tasks, uint64_t now);
/* For a task whose ring has been read to its end. */
void add_last_kernel_events(struct workshop *shop, struct task *task);
