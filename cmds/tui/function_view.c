/* One function: who calls it, as an inverted tree, and what it calls. */
#include "cmds/tui/tree_pane.h"

struct function_pane {
	struct tree_pane trees;
	struct call_graph callers;
	struct call_graph callees;
};

static void init(struct pane *pane)
{
	struct function_pane *view = (struct function_pane *)pane;
	const struct call_graph *graph = &pane->survey->graph;

	if (!call_graph_has(graph, pane->name_id))
		return;
	call_graph_callers(graph, pane->name_id, &view->callers);
	call_graph_callees(graph, pane->name_id, &view->callees);
	tree_fold_below(tree_pane_add(&view->trees, &view->callers, "Callers of "), GRAPH_ROOT,
			false, false);
	tree_unfold_hot_path(tree_pane_add(&view->trees, &view->callees, "Callees of "));
}

static void deinit(struct pane *pane)
{
	struct function_pane *view = (struct function_pane *)pane;

	tree_pane_deinit(pane);
	call_graph_deinit(&view->callers);
	call_graph_deinit(&view->callees);
}

static const struct hint hints[] = {
	{DO_ENTER, "Enter", "fold"}, {DO_FUNCTION, "g", "go to"}, {DO_SLOWEST, "L", "slowest"},
	{DO_SEARCH, "/", "search"},  {DO_EDIT, "O", "source"},    {DO_SORT, "s", "sort"},
	{DO_FIELDS, "f", "fields"},  {DO_FILTERS, "F", "filter"}, {0},
};

const struct pane_kind function_view = {
	.name = "Function",
	.size = sizeof(struct function_pane),
	.hints = hints,
	.init = init,
	.deinit = deinit,
	TREE_PANE_FUNCTIONS,
};
