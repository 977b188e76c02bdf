/* Finds the stack, and the depth in it, that a slot belongs to. */
#pragma once

#include "utils/record/task.h"

/* The most stack that untraced code is taken to use between two traced calls in a fiber. */
#define UNTRACED_GAP ((uint64_t)12 << 10)
#define LARGEST_FIBER_FRAME ((uint64_t)1 << 20)

struct place {
	struct stack *stack; /* NULL if the slot is on a stack that has not been seen */
	size_t depth;        /* the frames that lie above the slot */
	uint64_t gap;        /* to the nearest of them */
	bool has_caller;     /* the last of them is known to have made the call */
};

struct place find_place(const struct task *task, uint64_t slot, uint32_t caller);
