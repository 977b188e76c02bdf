/* Decides whose ring is read next. */
#pragma once

#include "utils/record/tasks.h"

/* Gives each ring a turn, and retires the tasks that have ended. True if there is more to read. */
bool drain_all(struct tasks *tasks);

/* Reads the task's records up to this time, unless it is being read already. */
void drain_until(struct tasks *tasks, struct task *task, uint64_t time);

/*
 * Reads all rings up to this time, and the calls that switch tracing in the order of time. True if
 * the rings are busy.
 */
bool drain_in_order(struct tasks *tasks, uint64_t time);
