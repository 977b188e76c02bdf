/* A call graph as rows that fold. An item is a node, or sums up a node's minor children. */
#pragma once

#include "utils/analysis/graph_fields.h"
#include "utils/analysis/line_index.h"

struct tree_item {
	uint32_t parent; /* this and the next four may be NO_ID */
	uint32_t first_child;
	uint32_t last_child;
	uint32_t previous;
	uint32_t next;
	uint32_t depth;
	bool is_unfolded;
};

/* The children of `parent` that are under --min-percent. */
struct minors {
	uint32_t parent;
	uint32_t count;
	uint64_t calls;
	uint64_t total;
};

struct tree {
	struct call_graph *graph;
	double min_percent;
	struct sort_keys keys;
	VECTOR(struct tree_item) items; /* one for each node, and then one for each of `minors` */
	VECTOR(struct minors) minors;
};

/* Borrows the graph, and sorts it. Everything is folded. */
void tree_init(struct tree *tree, struct call_graph *graph, double min_percent,
	       const struct sort_keys *keys);
void tree_deinit(struct tree *tree);
void tree_sort(struct tree *tree, const struct sort_keys *keys);

/* NULL for an item that is a node. */
const struct minors *tree_minors(const struct tree *tree, uint32_t item);
/* The child with the most time, or NO_ID. */
uint32_t tree_hottest_child(const struct tree *tree, uint32_t item);

void tree_unfold_hot_path(struct tree *tree);
void tree_reveal(struct tree *tree, uint32_t item);
/* Folds or unfolds the item's children, or all its descendants, and unfolds the item itself. */
void tree_fold_below(struct tree *tree, uint32_t item, bool is_unfolded, bool all_levels);

/* In preorder, with NO_ID before the first and after the last. It may go into folded items. */
uint32_t tree_step(const struct tree *tree, uint32_t item, enum direction direction,
		   bool into_folded);
