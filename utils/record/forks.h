/* Hands the open calls of a forking thread to its child. */
#pragma once

#include "utils/record/task.h"

/* `stack` may be NULL. */
void forks_remember(struct workshop *shop, uint32_t serial, const struct stack *stack);
/* Opens the calls on the task's own stack. False if the fork is not known, or not yet. */
bool forks_inherit(struct workshop *shop, struct task *task);
void forks_deinit(struct workshop *shop);
