/*
 * The call graph as a flame graph that hangs from the top. A row is a node, and the place's scope
 * is the node that is zoomed into. It and its callers span the screen.
 */
#include <inttypes.h>

#include "cmds/tui/tree_pane.h"
#include "utils/export/flame.h"

#define LEGIBLE_WIDTH 12 /* a search zooms into a match that is narrower */

struct box {
	uint32_t node;
	uint32_t depth;
	double left; /* in columns */
	double right;
};

struct flame_pane {
	struct pane pane;
	uint64_t *widths;         /* by node */
	VECTOR(struct box) boxes; /* those of a column or more, level by level from the left */
	uint32_t top_depth;
};

static const struct call_node *nodes_of(const struct pane *pane)
{
	return pane->survey->graph.nodes.items;
}

static int column_of(double x)
{
	return (int)(x + 0.5);
}

static void init(struct pane *pane)
{
	((struct flame_pane *)pane)->widths = flame_widths(&pane->survey->graph, node_self_time);
}

static void deinit(struct pane *pane)
{
	free(((struct flame_pane *)pane)->widths);
	vector_deinit(&((struct flame_pane *)pane)->boxes);
}

static int widest_first(const void *left, const void *right, void *widths)
{
	uint32_t a = ((const struct box *)left)->node;
	uint32_t b = ((const struct box *)right)->node;

	return COMPARE(((uint64_t *)widths)[b], ((uint64_t *)widths)[a]) ?: COMPARE(a, b);
}

static void add_children(struct flame_pane *view, struct box parent)
{
	const struct call_node *nodes = nodes_of(&view->pane);
	double scale = (parent.right - parent.left) / (double)MAX(view->widths[parent.node], 1);
	size_t first = view->boxes.count;
	double x = parent.left;

	for (uint32_t i = nodes[parent.node].first_child; i != NO_ID; i = nodes[i].next_sibling)
		if ((double)view->widths[i] * scale >= 1)
			*vector_add(&view->boxes) =
				(struct box){.node = i, .depth = nodes[i].depth};
	qsort_r(view->boxes.items + first, view->boxes.count - first, sizeof(struct box),
		widest_first, view->widths);
	for (size_t i = first; i < view->boxes.count; i++) {
		struct box *box = &view->boxes.items[i];

		box->left = x;
		box->right = x += (double)view->widths[box->node] * scale;
	}
}

static void lay_out(struct flame_pane *view)
{
	const struct call_node *nodes = nodes_of(&view->pane);
	uint32_t zoomed = view->pane.place.scope;

	view->boxes.count = 0;
	vector_extend_to(&view->boxes, (size_t)nodes[zoomed].depth + 1);
	for (uint32_t node = zoomed; node != NO_ID; node = nodes[node].parent)
		view->boxes.items[nodes[node].depth] =
			(struct box){node, nodes[node].depth, 0, COLS};
	for (size_t i = nodes[zoomed].depth; i < view->boxes.count; i++)
		add_children(view, view->boxes.items[i]);
}

static const struct box *box_of(const struct flame_pane *view, uint32_t node)
{
	vector_for_each(box, &view->boxes)
		if (box->node == node)
			return box;
	return NULL;
}

/* The cursor always has a box: one that is too narrow, or out of the picture, is zoomed into. */
static void update(struct pane *pane)
{
	struct flame_pane *view = (struct flame_pane *)pane;

	lay_out(view);
	if (pane->place.row == NO_ROW || box_of(view, pane->place.row))
		return;
	pane->place.scope = pane->place.row;
	lay_out(view);
}

static uint32_t widest_child(const struct flame_pane *view, uint32_t node)
{
	vector_for_each(box, &view->boxes)
		if (nodes_of(&view->pane)[box->node].parent == node)
			return box->node;
	return NO_ID;
}

static uint64_t step(struct pane *pane, uint64_t row, enum direction direction)
{
	const struct flame_pane *view = (struct flame_pane *)pane;

	if (pane->survey->graph.nodes.count == 1)
		return NO_ROW;
	if (row == NO_ROW)
		return direction == FORWARD ? GRAPH_ROOT : vector_last(&view->boxes)->node;
	uint32_t next = direction == FORWARD ? widest_child(view, row) : nodes_of(pane)[row].parent;

	return next == NO_ID ? NO_ROW : next;
}

static void draw_box(struct pane *pane, const struct box *box, int y)
{
	const struct screen *screen = &pane->browser->screen;
	const struct call_node *node = &nodes_of(pane)[box->node];
	const char *name = call_graph_name(&pane->survey->graph, box->node);
	const char *search = pane->browser->search;
	int x = column_of(box->left);
	int width = MAX(column_of(box->right) - x, 1);
	bool is_cursor = box->node == pane->place.row;
	struct brush brush = {.shade = 1 + (int)(node->name_id % FLAME_SHADES)};
	AUTO_TEXT struct text label = {0};

	if (is_cursor)
		brush = (struct brush){.attributes = A_REVERSE | A_BOLD};
	else if (search && find_words(name, search))
		brush = (struct brush){.attributes = A_BOLD | A_UNDERLINE, .shade = MATCH_SHADE};
	else if (box->depth < nodes_of(pane)[pane->place.scope].depth)
		brush = (struct brush){.shade = CALLER_SHADE};
	text_puts(&label, is_cursor ? ">" : screen->glyphs->edge);
	if (width > 3)
		text_printf(&label, "%s%s", name,
			    call_graph_partial_mark(&pane->survey->graph, box->node));
	/* Without a background, a line shows how far the box goes. */
	if (!screen->has_color && !is_cursor)
		for (int used = paint_width(text_string(&label), label.length); used < width;
		     used++)
			text_puts(&label, screen->glyphs->rule);
	paint(screen, (struct strip){y, x, width}, text_string(&label), brush);
}

static void draw(struct pane *pane)
{
	struct flame_pane *view = (struct flame_pane *)pane;
	uint32_t depth = nodes_of(pane)[pane->place.row].depth;
	uint32_t height = pane->area.height;
	uint32_t levels = vector_last(&view->boxes)->depth + 1;
	uint32_t wanted_end = MIN(depth + 1 + height / 2, levels);

	view->top_depth = MAX(view->top_depth, wanted_end - MIN(wanted_end, height));
	view->top_depth = MIN(MIN(view->top_depth, depth), levels - MIN(levels, height));
	vector_for_each(box, &view->boxes)
		if (box->depth - view->top_depth < height)
			draw_box(pane, box, pane->area.top + (int)(box->depth - view->top_depth));
}

static uint64_t row_at(struct pane *pane, int line, int x)
{
	const struct flame_pane *view = (struct flame_pane *)pane;

	vector_for_each(box, &view->boxes)
		if (box->depth == view->top_depth + line && x >= column_of(box->left) &&
		    x < column_of(box->right))
			return pane->place.row == NO_ROW ? NO_ROW : box->node;
	return NO_ROW;
}

static void put_status(struct pane *pane, struct text *out)
{
	const uint64_t *widths = ((struct flame_pane *)pane)->widths;

	text_printf(out, "%.1f%%, ",
		    100 * (double)widths[pane->place.row] / (double)MAX(widths[GRAPH_ROOT], 1));
	text_node_summary(out, &pane->survey->graph, pane->place.row);
}

static uint32_t function(struct pane *pane)
{
	return nodes_of(pane)[pane->place.row].function;
}

static void go_sideways(struct flame_pane *view, enum direction direction)
{
	const struct box *box = box_of(view, view->pane.place.row);
	uint64_t next = step_in_list(view->boxes.count, box - view->boxes.items, direction);

	if (next != NO_ROW && view->boxes.items[next].depth == box->depth)
		view->pane.place.row = view->boxes.items[next].node;
}

/* On the node that is zoomed into, it zooms out again. */
static void zoom(struct pane *pane)
{
	uint64_t scope = pane->place.row == pane->place.scope ? GRAPH_ROOT : pane->place.row;

	if (scope == pane->place.scope)
		return;
	browser_remember(pane->browser);
	pane->place.scope = scope;
	lay_out((struct flame_pane *)pane);
	while (!box_of((struct flame_pane *)pane, pane->place.row))
		pane->place.row = nodes_of(pane)[pane->place.row].parent;
}

static bool act(struct pane *pane, enum action action)
{
	switch (action) {
	case DO_ENTER:
		zoom(pane);
		return true;
	case DO_LEFT:
	case DO_PREVIOUS_SIBLING:
		go_sideways((struct flame_pane *)pane, BACKWARD);
		return true;
	case DO_RIGHT:
	case DO_NEXT_SIBLING:
		go_sideways((struct flame_pane *)pane, FORWARD);
		return true;
	case DO_PARENT:
		return pane_move(pane, DO_UP);
	case DO_SLOWEST_CHILD:
		return pane_move(pane, DO_DOWN);
	default:
		return false;
	}
}

static bool is_legible(const struct flame_pane *view, uint32_t node)
{
	const struct box *box = box_of(view, node);

	return box && box->right - box->left >= LEGIBLE_WIDTH;
}

static bool search(struct pane *pane, const char *wanted, enum direction direction)
{
	AUTO_FREE bool *matches = pane_match_functions(pane, wanted);
	struct flame_pane *view = (struct flame_pane *)pane;
	const struct call_graph *graph = &pane->survey->graph;
	const struct box cursor = {.node = pane->place.row};
	struct box next = {.node = NO_ID};
	struct box first = {.node = NO_ID};

	/* Matches come widest first. */
	for (uint32_t node = GRAPH_ROOT + 1; node < graph->nodes.count; node++) {
		const struct box box = {.node = node};

		if (!matches[graph->nodes.items[node].function])
			continue;
		if (first.node == NO_ID || widest_first(&box, &first, view->widths) * direction < 0)
			first = box;
		if (widest_first(&box, &cursor, view->widths) * direction > 0 &&
		    (next.node == NO_ID || widest_first(&box, &next, view->widths) * direction < 0))
			next = box;
	}
	if (first.node == NO_ID)
		return false;
	pane->place.row = next.node == NO_ID ? first.node : next.node;
	if (!is_legible(view, pane->place.row)) {
		pane->place.scope = GRAPH_ROOT;
		lay_out(view);
	}
	if (!is_legible(view, pane->place.row))
		pane->place.scope = pane->place.row;
	return true;
}

static const struct hint hints[] = {
	{DO_ENTER, "Enter", "zoom"},  {DO_FUNCTION, "g", "callers"},
	{DO_SLOWEST, "L", "slowest"}, {DO_SEARCH, "/", "search"},
	{DO_FILTERS, "F", "filter"},  {DO_THREAD, "t", "thread"},
	{DO_EDIT, "O", "source"},     {0},
};

const struct pane_kind flame_view = {
	.name = "Flame",
	.size = sizeof(struct flame_pane),
	.hints = hints,
	.init = init,
	.deinit = deinit,
	.update = update,
	.step = step,
	.put_status = put_status,
	.function = function,
	.act = act,
	.search = search,
	.draw = draw,
	.row_at = row_at,
};
