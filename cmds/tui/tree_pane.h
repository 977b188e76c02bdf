/* What the graph and the function view share: trees, one below another, as the rows of a pane. */
#pragma once

#include "cmds/tui/browser.h"
#include "cmds/tui/tree.h"

#define MAX_TREES 2

struct tree_pane {
	struct pane pane;
	struct tree trees[MAX_TREES];
	const char *labels[MAX_TREES]; /* stand before the name of each root */
	size_t tree_count;
	struct column_layout layout;
};

/* Borrows the graph. */
struct tree *tree_pane_add(struct tree_pane *view, struct call_graph *graph, const char *label);
void tree_pane_deinit(struct pane *pane);

void tree_pane_update(struct pane *pane);
void tree_pane_follow(struct pane *pane, struct pane *other);
uint64_t tree_pane_step(struct pane *pane, uint64_t row, enum direction direction);
void tree_pane_put_row(struct pane *pane, uint64_t row, struct text *out);
void tree_pane_put_header(struct pane *pane, struct text *out);
void tree_pane_put_status(struct pane *pane, struct text *out);
uint32_t tree_pane_depth(struct pane *pane, uint64_t row);
int tree_pane_level_width(void);
uint32_t tree_pane_function(struct pane *pane);
bool tree_pane_act(struct pane *pane, enum action action);
bool tree_pane_search(struct pane *pane, const char *wanted, enum direction direction);
struct columns *tree_pane_columns(struct pane *pane);
void tree_pane_click_header(struct pane *pane, int x);

#define TREE_PANE_FUNCTIONS                                                             \
	.update = tree_pane_update, .follow = tree_pane_follow, .step = tree_pane_step, \
	.put_row = tree_pane_put_row, .put_header = tree_pane_put_header,               \
	.put_status = tree_pane_put_status, .depth = tree_pane_depth,                   \
	.level_width = tree_pane_level_width, .function = tree_pane_function,           \
	.act = tree_pane_act, .search = tree_pane_search, .columns = tree_pane_columns, \
	.click_header = tree_pane_click_header

/* Appends the figures of a node, for the status line. */
void text_node_summary(struct text *out, const struct call_graph *graph, uint32_t node);
