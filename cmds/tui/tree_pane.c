#include "cmds/tui/tree_pane.h"

#include <inttypes.h>

#include "utils/base/strings.h"
#include "utils/base/units.h"

/* A row is the index of a tree, and an item of it. */
static uint64_t row_of(size_t tree, uint32_t item)
{
	return item == NO_ID ? NO_ROW : (uint64_t)tree << 32 | item;
}

static struct tree *tree_of(struct pane *pane, uint64_t row)
{
	return &((struct tree_pane *)pane)->trees[row >> 32];
}

static struct tree_item *item_of(struct pane *pane, uint64_t row)
{
	return &tree_of(pane, row)->items.items[(uint32_t)row];
}

static uint32_t function_of(struct pane *pane, uint64_t row)
{
	const struct tree *tree = tree_of(pane, row);

	return tree_minors(tree, row) ? NO_ID : tree->graph->nodes.items[(uint32_t)row].function;
}

struct tree *tree_pane_add(struct tree_pane *view, struct call_graph *graph, const char *label)
{
	struct browser *browser = view->pane.browser;
	struct tree *tree = &view->trees[view->tree_count];
	uint64_t *most_calls = &view->layout.largest[GRAPH_CALLS];

	view->labels[view->tree_count++] = label;
	view->layout.columns = &browser->graph_columns;
	view->layout.glyphs = browser->screen.glyphs;
	tree_init(tree, graph, browser->options->min_percent, &browser->graph_columns.keys);
	vector_for_each(node, &graph->nodes)
		*most_calls = MAX(*most_calls, node->calls);
	vector_for_each(minors, &tree->minors)
		*most_calls = MAX(*most_calls, minors->calls);
	return tree;
}

void tree_pane_deinit(struct pane *pane)
{
	for (size_t i = 0; i < MAX_TREES; i++)
		tree_deinit(&((struct tree_pane *)pane)->trees[i]);
}

void tree_pane_update(struct pane *pane)
{
	struct tree_pane *view = (struct tree_pane *)pane;

	for (size_t i = 0; i < view->tree_count; i++)
		tree_sort(&view->trees[i], &pane->browser->graph_columns.keys);
	/* Going back may lead to a row that has been folded away since. */
	if (view->tree_count && pane->place.row != NO_ROW)
		tree_reveal(tree_of(pane, pane->place.row), pane->place.row);
}

/* As far along the same path as it still goes. */
void tree_pane_follow(struct pane *pane, struct pane *other)
{
	uint64_t row = other->place.row;
	const struct tree *old = tree_of(other, row);
	const struct tree *tree = tree_of(pane, row);
	uint32_t end = tree_minors(old, row) ? item_of(other, row)->parent : (uint32_t)row;
	size_t depth = old->graph->nodes.items[end].depth;
	AUTO_FREE uint32_t *path = xcalloc(depth + 1, sizeof(*path));
	uint32_t node = GRAPH_ROOT;

	call_graph_path(old->graph, end, path, depth);
	for (size_t i = 0; i < depth; i++) {
		uint32_t child = call_graph_find(tree->graph, node,
						 old->graph->nodes.items[path[i]].name_id);

		if (child != NO_ID && tree->items.items[child].parent != NO_ID)
			node = child;
	}
	pane_go_to(pane, row_of(row >> 32, node));
}

static uint64_t step(struct pane *pane, uint64_t row, enum direction direction, bool into_folded)
{
	const struct tree_pane *view = (struct tree_pane *)pane;
	uint64_t tree = row == NO_ROW ? step_in_list(view->tree_count, row, direction) : row >> 32;

	for (uint32_t item = row; tree < view->tree_count; tree += direction) {
		item = tree_step(&view->trees[tree], item, direction, into_folded);
		if (item != NO_ID)
			return row_of(tree, item);
	}
	return NO_ROW;
}

uint64_t tree_pane_step(struct pane *pane, uint64_t row, enum direction direction)
{
	return step(pane, row, direction, false);
}

uint32_t tree_pane_depth(struct pane *pane, uint64_t row)
{
	return item_of(pane, row)->depth;
}

int tree_pane_level_width(void)
{
	return COLS < 110 ? 1 : 2;
}

uint32_t tree_pane_function(struct pane *pane)
{
	return function_of(pane, pane->place.row);
}

static void put_branches(struct pane *pane, uint64_t row, struct text *out)
{
	const struct glyphs *glyphs = pane->browser->screen.glyphs;
	const struct tree_item *items = tree_of(pane, row)->items.items;
	const struct tree_item *item = item_of(pane, row);
	uint32_t levels = pane_put_depth(pane, item->depth, out);
	AUTO_FREE bool *goes_on = xcalloc(levels + 1, sizeof(*goes_on));
	bool is_wide = tree_pane_level_width() > 1;

	for (uint32_t level = levels, at = row; level--; at = items[at].parent)
		goes_on[level] = items[at].next != NO_ID;
	text_puts(out, COLOR_GRAY);
	for (uint32_t level = 0; level + 1 < levels; level++)
		text_printf(out, "%s%s", goes_on[level] ? glyphs->trunk : " ", is_wide ? " " : "");
	if (levels)
		text_printf(out, "%s%s", item->next != NO_ID ? glyphs->branch : glyphs->last_branch,
			    is_wide ? glyphs->rule : "");
	if (item->first_child == NO_ID)
		text_printf(out, "%s" COLOR_RESET " ",
			    levels && glyphs->is_unicode ? glyphs->rule : " ");
	else
		text_printf(out, COLOR_RESET "%s ",
			    item->is_unfolded ? glyphs->unfolded : glyphs->folded);
}

void tree_pane_put_row(struct pane *pane, uint64_t row, struct text *out)
{
	const struct tree_pane *view = (struct tree_pane *)pane;
	const struct tree *tree = tree_of(pane, row);
	const struct minors *minors = tree_minors(tree, row);
	uint64_t values[MAX_FIELDS];

	for (unsigned int i = 0; i < GRAPH_FIELDS; i++)
		values[i] = minors ? NO_VALUE : graph_field_value(tree->graph, row, i);
	if (minors) {
		values[GRAPH_TOTAL] = minors->total;
		values[GRAPH_CALLS] = minors->calls;
	}
	columns_put_values(&view->layout, values, "", values[GRAPH_TOTAL],
			   tree->graph->nodes.items[GRAPH_ROOT].total, out);
	put_branches(pane, row, out);
	if ((uint32_t)row == GRAPH_ROOT)
		text_printf(out, COLOR_BOLD "%s", view->labels[row >> 32]);
	if (minors)
		text_printf(out, COLOR_GRAY "[%" PRIu32 " function%s under %g%%]", minors->count,
			    plural(minors->count), tree->min_percent);
	else
		pane_put_name(pane, function_of(pane, row), out);
}

void tree_pane_put_header(struct pane *pane, struct text *out)
{
	const struct tree_pane *view = (struct tree_pane *)pane;

	if (!view->tree_count)
		return;
	columns_put_titles(&view->layout, "", out);
	columns_put_name_title(&view->layout, out);
}

void text_node_summary(struct text *out, const struct call_graph *graph, uint32_t node)
{
	const struct call_node *sums = &graph->nodes.items[node];

	text_puts(out, "total ");
	text_duration_short(out, sums->total);
	if (sums->function != NO_ID) {
		text_puts(out, ", self ");
		text_duration_short(out, sums->self);
		text_printf(out, ", %" PRIu64 " call%s", sums->calls, plural(sums->calls));
	}
	text_printf(out, ": " COLOR_BOLD "%s%s" COLOR_RESET, call_graph_name(graph, node),
		    call_graph_partial_mark(graph, node));
}

void tree_pane_put_status(struct pane *pane, struct text *out)
{
	const struct tree *tree = tree_of(pane, pane->place.row);

	if (!tree_minors(tree, pane->place.row))
		text_node_summary(out, tree->graph, pane->place.row);
}

static void go_to_item(struct pane *pane, uint32_t item)
{
	pane_go_to(pane, row_of(pane->place.row >> 32, item));
}

/* The roots count as siblings. */
static void go_to_sibling(struct pane *pane, enum direction direction)
{
	const struct tree_item *item = item_of(pane, pane->place.row);
	uint64_t tree = (pane->place.row >> 32) + direction;

	if (item->parent != NO_ID)
		go_to_item(pane, direction == FORWARD ? item->next : item->previous);
	else if (tree < ((struct tree_pane *)pane)->tree_count)
		pane_go_to(pane, row_of(tree, GRAPH_ROOT));
}

bool tree_pane_act(struct pane *pane, enum action action)
{
	uint64_t row = pane->place.row;
	struct tree_item *item = item_of(pane, row);

	switch (action) {
	case DO_ENTER:
		item->is_unfolded = !item->is_unfolded;
		break;
	case DO_LEFT:
		if (!item->is_unfolded || item->first_child == NO_ID)
			go_to_item(pane, item->parent);
		item->is_unfolded = false;
		break;
	case DO_RIGHT:
		if (item->is_unfolded)
			go_to_item(pane, item->first_child);
		item->is_unfolded = true;
		break;
	case DO_FOLD_CHILDREN:
	case DO_UNFOLD_CHILDREN:
		tree_fold_below(tree_of(pane, row), row, action == DO_UNFOLD_CHILDREN, false);
		break;
	case DO_FOLD_ALL:
	case DO_UNFOLD_ALL:
		tree_fold_below(tree_of(pane, row), row, action == DO_UNFOLD_ALL, true);
		break;
	case DO_NEXT_SIBLING:
	case DO_PREVIOUS_SIBLING:
		go_to_sibling(pane, action == DO_NEXT_SIBLING ? FORWARD : BACKWARD);
		break;
	case DO_PARENT:
		go_to_item(pane, item->parent);
		break;
	case DO_SLOWEST_CHILD:
		go_to_item(pane, tree_hottest_child(tree_of(pane, row), row));
		break;
	default:
		return false;
	}
	return true;
}

static uint64_t step_into_folds(struct pane *pane, uint64_t row, enum direction direction)
{
	return step(pane, row, direction, true);
}

static bool is_match(struct pane *pane, uint64_t row, const void *matches)
{
	uint32_t function = function_of(pane, row);

	return function != NO_ID && ((const bool *)matches)[function];
}

bool tree_pane_search(struct pane *pane, const char *wanted, enum direction direction)
{
	AUTO_FREE bool *matches = pane_match_functions(pane, wanted);

	return pane_find_row(pane, step_into_folds, direction, is_match, matches);
}

struct columns *tree_pane_columns(struct pane *pane)
{
	return &pane->browser->graph_columns;
}

void tree_pane_click_header(struct pane *pane, int x)
{
	const struct tree_pane *view = (struct tree_pane *)pane;

	if (view->tree_count)
		columns_sort_by(tree_pane_columns(pane), columns_key_at(&view->layout, x));
}
