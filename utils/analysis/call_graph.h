/*
 * The merged call tree: one node for each call path, over all stacks, threads and processes.
 *
 * Functions of one name share a node. A parent's index is always below its children's, so a loop
 * over `nodes` meets parents first. The tree may be 100,000 deep: walk it with call_graph_next.
 */
#pragma once

#include "utils/reader/reader.h"

#define GRAPH_ROOT 0
#define CALLERS_EXACT_DEPTH 100

struct call_node {
	uint64_t calls; /* 0 if the path was only inherited through a fork */
	uint64_t total; /* for the root, the sum over its children */
	uint64_t self;
	uint64_t instructions; /* its own, in a PT trace */
	uint32_t parent;       /* NO_ID for the root */
	uint32_t first_child;  /* NO_ID if none; children are in first-call order until sorted */
	uint32_t last_child;   /* NO_ID if none */
	uint32_t next_sibling; /* NO_ID if none */
	uint32_t function;     /* the first that was seen here; NO_ID for the program */
	uint32_t name_id;      /* NO_ID for the program */
	uint32_t depth;        /* 0 for the root */
};

/* The extremes among the calls on one path. All are 0 if it has none. */
struct call_range {
	uint64_t total_min;
	uint64_t total_max;
	uint64_t self_min;
	uint64_t self_max;
	bool has_calls;
};

struct call_graph {
	const struct trace *trace;
	VECTOR(struct call_node) nodes;
	VECTOR(struct call_range) ranges; /* one for each node, if `with_ranges` */
	bool with_ranges;                 /* may be set before the first batch */
	uint32_t stubs; /* may be set like that: the function that shows PLT stubs' weights */
	struct path_index *index;
};

/* Starts with only the root, which stands for the program and has one call. */
void call_graph_init(struct call_graph *graph, const struct trace *trace);
void call_graph_deinit(struct call_graph *graph);
#define AUTO_GRAPH __attribute__((cleanup(call_graph_deinit)))

/* Batches of different streams may come in any order. */
void call_graph_add(struct call_graph *graph, const struct batch *batch);
/* Adds the whole trace to a graph that is still empty. */
MUST_CHECK struct error *call_graph_read(struct call_graph *graph, const struct reader *reader);

/* The function's name, or the program's. */
const char *call_graph_name(const struct call_graph *graph, uint32_t node);
const char *call_graph_partial_mark(const struct call_graph *graph, uint32_t node);
bool call_graph_has(const struct call_graph *graph, uint32_t name_id);
/* The child with this name, or NO_ID. */
uint32_t call_graph_find(const struct call_graph *graph, uint32_t parent, uint32_t name_id);
/* The child with this function's name, which is added if there is none. Nodes may move. */
uint32_t call_graph_child(struct call_graph *graph, uint32_t parent, uint32_t function);

/* Stores the last `limit` nodes of the way from the root to `node`, and returns their number. */
size_t call_graph_path(const struct call_graph *graph, uint32_t node, uint32_t *path, size_t limit);

/* The node after this one in preorder, or NO_ID at the end. */
uint32_t call_graph_next(const struct call_graph *graph, uint32_t node);
/* The same, but passing over the node's descendants. */
uint32_t call_graph_skip(const struct call_graph *graph, uint32_t node);

/* Negative if node `a` goes before its sibling `b`. */
typedef int node_compare_fn(const struct call_graph *graph, uint32_t a, uint32_t b,
			    const void *context);

/* Orders every node's children; indexes do not change. Ties, and NULL, give first-call order. */
void call_graph_sort(struct call_graph *graph, node_compare_fn *compare, const void *context);
/* Hottest first. It needs no context. */
node_compare_fn call_graph_by_total;

/*
 * Both initialize `result` as a graph whose root is the named function.
 *
 * Callees: what its outermost calls did, merged. Callers: the inverted tree, in which a node's
 * children are its callers, and its figures are those of the function's calls that came that way.
 * There, time in a recursion counts once, for the innermost call; and beyond CALLERS_EXACT_DEPTH
 * callers a recursion is one step.
 */
void call_graph_callees(const struct call_graph *graph, uint32_t name_id,
			struct call_graph *result);
void call_graph_callers(const struct call_graph *graph, uint32_t name_id,
			struct call_graph *result);
/* Initializes `result` as a copy of one node and its descendants. */
void call_graph_subtree(const struct call_graph *graph, uint32_t node, struct call_graph *result);
/* Adds all of another graph. Returns where each of its nodes went, for the caller to free. */
uint32_t *call_graph_merge(struct call_graph *graph, const struct call_graph *other);
/* Adds the figures of a node of another graph to those of `node`. */
void call_graph_merge_node(struct call_graph *graph, uint32_t node, const struct call_graph *other,
			   uint32_t other_node);

/* For each node, its nearest ancestor of the same name, or NO_ID. The caller frees the array. */
uint32_t *call_graph_recursions(const struct call_graph *graph);
