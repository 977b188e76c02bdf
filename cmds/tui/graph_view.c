/* The call graph of the whole program. */
#include "cmds/tui/tree_pane.h"

static void init(struct pane *pane)
{
	struct call_graph *graph = &pane->survey->graph;

	if (graph->nodes.count > 1)
		tree_unfold_hot_path(tree_pane_add((struct tree_pane *)pane, graph, ""));
}

static const struct hint hints[] = {
	{DO_ENTER, "Enter", "fold"},  {DO_FUNCTION, "g", "callers"},
	{DO_SLOWEST, "L", "slowest"}, {DO_SEARCH, "/", "search"},
	{DO_FILTERS, "F", "filter"},  {DO_THREAD, "t", "thread"},
	{DO_SORT, "s", "sort"},       {DO_FIELDS, "f", "fields"},
	{DO_EDIT, "O", "source"},     {0},
};

const struct pane_kind graph_view = {
	.name = "Graph",
	.size = sizeof(struct tree_pane),
	.hints = hints,
	.init = init,
	.deinit = tree_pane_deinit,
	TREE_PANE_FUNCTIONS,
};
