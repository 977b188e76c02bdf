/* The family of a trace's threads: who started whom. */
#pragma once

#include "utils/filter/filter.h"
#include "utils/trace/trace.h"

enum task_origin {
	TASK_FIRST, /* what started it is not in the trace */
	TASK_THREAD,
	TASK_FORK,
	TASK_EXEC,
};

struct task_node {
	uint32_t thread;
	uint32_t depth;
	enum task_origin origin;
	bool is_last; /* among its siblings */
};

/* Every thread that is wanted, in preorder, with siblings in the order of their start. */
typedef VECTOR(struct task_node) task_tree;

/* A thread counts as started by its process's main thread. The filter may be NULL. */
void task_tree_build(const struct trace *trace, const struct filter *filter, task_tree *tree);
